/* The one table of figures. The screen, text and JSON all take key, label, unit and precision from it. */
#pragma once

#include <stdbool.h>

enum section {
	SECTION_RATE,
	SECTION_POWER,
	SECTION_COUNT,
};

/* In the order they are shown. */
enum metric {
	METRIC_SUSTAINED_HZ,
	METRIC_NOMINAL_HZ,
	METRIC_REQUESTED_HZ,
	METRIC_AVERAGE_HZ,
	METRIC_STABILITY_PCT,
	METRIC_LOWEST_HZ,
	METRIC_WINDOW_P5_HZ,
	METRIC_WORST5_HZ,
	METRIC_PEAK_HZ,
	METRIC_JITTER_US,
	METRIC_JITTER_PCT,
	METRIC_INTERVAL_MIN_US,
	METRIC_INTERVAL_P1_US,
	METRIC_INTERVAL_MEDIAN_US,
	METRIC_INTERVAL_MEAN_US,
	METRIC_INTERVAL_P95_US,
	METRIC_INTERVAL_P99_US,
	METRIC_INTERVAL_P999_US,
	METRIC_INTERVAL_MAX_US,
	METRIC_LONG_INTERVALS,
	METRIC_PAUSES,
	METRIC_OVERRUNS,
	METRIC_SUSPENDS,
	METRIC_REPORTS,
	METRIC_DURATION_S,
	METRIC_POWER_DEVICES,
	METRIC_POWER_AT_RISK,
	METRIC_POWER_DURATION_S,
	METRIC_POWER_SUSPENDS,
	METRIC_POWER_WAKEUPS,
	METRIC_POWER_RESUME_MEDIAN_MS,
	METRIC_POWER_RESUME_MAX_MS,
	METRIC_POWER_STALL_MAX_MS,
	METRIC_POWER_FIRST_REPORT_MEDIAN_MS,
	METRIC_POWER_FIRST_REPORT_MAX_MS,
	METRIC_POWER_RESETS,
	METRIC_POWER_DISCONNECTS,
	METRIC_POWER_TEST_WAKEUPS,
	METRIC_POWER_TEST_MEDIAN_MS,
	METRIC_POWER_TEST_MAX_MS,
	METRIC_POWER_AUTO_MOVES,
	METRIC_POWER_AUTO_WAKEUPS,
	METRIC_POWER_ON_MOVES,
	METRIC_POWER_ON_WAKEUPS,
	METRIC_COUNT,
};

struct metric_info {
	const char *path; /* in the JSON result: "rate.average_hz" */
	const char *label;
	const char *unit; /* "" for a count */
	const char *help;
	enum section section;
	int decimals;  /* for people; JSON is not rounded */
	bool whole;    /* always an integer */
	bool headline; /* kept in a run's summary, for lists */
};

struct section_info {
	const char *key;
	const char *label;
};

const struct metric_info *metric_info(enum metric metric);
const struct section_info *section_info(enum section section);
