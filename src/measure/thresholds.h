/* The limits that the analysers judge by. A profile or --set can change each one. */
#pragma once

enum threshold {
	THRESHOLD_MIN_DURATION_S,
	THRESHOLD_MIN_REPORTS,
	THRESHOLD_PAUSE_MS,
	THRESHOLD_LONG_FACTOR,
	THRESHOLD_FAST_COUNTS,
	THRESHOLD_MIN_FAST_INTERVALS,
	THRESHOLD_NOMINAL_TOLERANCE_PCT,
	THRESHOLD_BELOW_EXPECTED_PCT,
#define THRESHOLD_NAMES
#include "measure/rows_buttons.inc"
#include "measure/rows_gaps.inc"
#include "measure/rows_motion.inc"
#include "measure/rows_wheel.inc"
#undef THRESHOLD_NAMES
	THRESHOLD_COUNT,
};

struct threshold_info {
	const char *key; /* in the INI file and in JSON */
	double standard, min, max;
	const char *help;
};

struct thresholds {
	double value[THRESHOLD_COUNT];
};

const struct threshold_info *threshold_info(enum threshold threshold);
struct thresholds thresholds_standard(void);
