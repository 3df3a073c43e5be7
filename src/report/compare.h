/* How runs of one kind differ from a baseline, as JSON and in words. doc/compare.md has the keys. */
#pragma once

#include "base/json.h"
#include "measure/bootstrap.h"
#include "measure/metrics.h"
#include "report/wording.h"

/* A run is known by a letter. */
#define COMPARE_RUNS_MAX 26

static inline char compare_letter(size_t index)
{
	return (char)('A' + index);
}

/* The median that gets an interval in that kind of run. Returns false if there is none. */
bool compare_median_metric(const json_t *document, enum metric *metric);

/* A new document for an array of runs' documents. `bootstraps` has one for each, made with `seed`. */
json_t *compare_json(const json_t *documents, const struct bootstrap *bootstraps, size_t baseline,
                     uint64_t seed);

/* Its "conditions" and its "warnings", each a new array. */
json_t *compare_conditions(const json_t *documents);
json_t *compare_warnings(const json_t *documents);

/* What one of its "runs" is called. Safe for a terminal. */
void compare_title(char out[WORDING_SIZE], const json_t *run);

/* The runs, the warnings, the medians and the tables of differences. */
void compare_write_differences(struct layout *layout, const json_t *comparison);

/* The conditions that differ, and the repeatability. */
void compare_write_conditions(struct layout *layout, const json_t *comparison);
