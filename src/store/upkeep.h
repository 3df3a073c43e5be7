/* Changes to an archive that is open for writing, besides recording. Each is all or nothing, and blocks. */
#pragma once

#include "store/archive.h"

/* Replaces a run's `about`, and its figures too unless `result` is NULL. Its raw data stays as it is. */
int upkeep_replace(struct archive *archive, int64_t id, const json_t *about, const json_t *result,
                   const json_t *summary, struct error *error);

/* Fails if one of the runs does not exist or is being recorded. */
int upkeep_delete(struct archive *archive, const int64_t *ids, size_t count, struct error *error);

/* Hands the room of deleted runs back to the file system, if that is much and nobody is recording. */
void upkeep_shrink(struct archive *archive);

/* A consistent copy, also while others record. Reading access is enough. `path` must not be in use. */
int upkeep_backup(struct archive *archive, const char *path, struct error *error);

/* An import is one transaction, in which the first failure sticks until upkeep_end_import(). */
struct import;

struct import *upkeep_begin_import(struct archive *archive);

/* Returns whether the run is new; it then takes the reports that follow. Sets `id` either way. */
bool upkeep_import_run(struct import *import, const char *uid, const json_t *about, int64_t *id);

/* A report_sink, with the import as its context. */
void upkeep_import_reports(void *context, const struct report *reports, size_t count);

/* Completes the new run. */
void upkeep_import_figures(struct import *import, const json_t *events, const json_t *result,
                           const json_t *summary);

/* Whether nothing has failed so far. */
bool upkeep_import_is_sound(const struct import *import);

/* Commits, or with `keep` false rolls back and leaves `error` alone. Frees the import. */
int upkeep_end_import(struct import *import, bool keep, struct error *error);
