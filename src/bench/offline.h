/* Results without the loop: from the archive, or an audit. Everything here blocks. */
#pragma once

#include "power/audit.h"
#include "store/archive.h"
#include "store/profile.h"

/*
 * archive_list() by path. Where the archive can be written, this first takes in rescued runs and works out
 * the figures of runs whose program died.
 */
int offline_list_runs(const char *archive_path, const struct archive_query *query, json_t **runs,
                      size_t *total, struct error *error);

/* A stored run's document. */
int offline_load_run(const char *archive_path, int64_t id, json_t **document, struct error *error);
int offline_load_with_uid(const char *archive_path, int64_t id, json_t **document, char uid[ARCHIVE_UID_SIZE],
                          struct error *error);

/* A USB power audit as a new document. */
int offline_audit(const struct audit_scope *scope, const char *name, const struct profile *profile,
                  json_t **document, struct error *error);
