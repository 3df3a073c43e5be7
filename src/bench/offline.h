/* Results without the loop: from a recording, or from the archive. Everything here blocks. */
#pragma once

#include "formats/recording.h"
#include "measure/result.h"
#include "measure/test.h"
#include "power/audit.h"
#include "store/archive.h"
#include "store/profile.h"

/* Streams a file, or standard input for "-", through the analysers to a new document. */
int offline_analyze(const char *path, const char *name, const struct profile *profile, json_t **document,
                    struct error *error);

/* The same as a test of the caller's choice, or TEST_BY_CONTENT. `distance_mm` is 0 if it is not known. */
int offline_analyze_as(enum test test, double distance_mm, const char *path, const char *name,
                       const struct profile *profile, json_t **document, struct error *error);

void offline_add_warnings(struct result *result, const struct recording_info *info);

/*
 * archive_list() by path. Where the archive can be written, this first takes in rescued runs and works out
 * the figures of runs whose program died.
 */
int offline_list_runs(const char *archive_path, const struct archive_query *query, json_t **runs,
                      size_t *total, struct error *error);

/* A stored run's document. */
int offline_load_run(const char *archive_path, int64_t id, json_t **document, struct error *error);

/* A USB power audit as a new document. */
int offline_audit(const struct audit_scope *scope, const char *name, const struct profile *profile,
                  json_t **document, struct error *error);
