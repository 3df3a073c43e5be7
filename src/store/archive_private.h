/* What the files behind archive.h and upkeep.h share. */
#pragma once

#include "store/archive.h"
#include "store/db.h"

/* Every call lies between these two. The second commits or rolls back, and returns the call's status. */
struct db *archive_start_call(struct archive *archive);
int archive_end_call(struct archive *archive, struct error *error);

/* Fails the call if there is no such run, or if a live program is writing it. */
void archive_require_ended(struct db *db, int64_t id);
