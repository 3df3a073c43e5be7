/* Takes a stream of reports, from whatever source, through the analysers to a result. */
#pragma once

#include "measure/rate.h"

struct analysis_setup {
	struct thresholds thresholds;
	double requested_hz, expected_hz; /* 0 if unknown */
	bool sees_suspends;               /* the stream would have marks for them */
};

struct analysis;

struct analysis *analysis_new(const struct analysis_setup *setup);
void analysis_free(struct analysis *analysis);

/* Whatever follows a REPORT_STOP mark, or lies beyond REPORT_SPAN_MAX_US, is ignored. */
void analysis_add(struct analysis *analysis, const struct report *reports, size_t count);

/* Lets time pass with no report, so that a live view counts idle time. Earlier reports may still follow. */
void analysis_advance(struct analysis *analysis, int64_t now_us);

/* The step of the clock that stamped the reports; 1 us unless told. */
void analysis_set_grain(struct analysis *analysis, int64_t grain_us);

/* The figures of a stream that has ended. One that lacks its REPORT_STOP was cut short by a crash. */
void analysis_result(const struct analysis *analysis, struct result *result);

/* The figures so far, cheap enough for every frame of the screen. */
void analysis_live_result(const struct analysis *analysis, struct result *result);

const struct rate *analysis_rate(const struct analysis *analysis);

/* The present end of the run, on the time scale of analysis_rate(). */
int64_t analysis_end_us(const struct analysis *analysis);
