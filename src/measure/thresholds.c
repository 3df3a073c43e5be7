#include "measure/thresholds.h"

#include "base/macros.h"

static const struct threshold_info table[THRESHOLD_COUNT] = {
	[THRESHOLD_MIN_DURATION_S] = { "min_duration_s", 3, 0.5, 3600,
	                               N_("A shorter rate test is too short to judge") },
	[THRESHOLD_MIN_REPORTS] = { "min_reports", 100, 2, 1e9,
	                            N_("A rate test with fewer reports is too short to judge") },
	[THRESHOLD_PAUSE_MS] = { "pause_ms", 100, 1, 100, N_("An interval this long is a pause") },
	[THRESHOLD_LONG_FACTOR] = { "long_factor", 3, 1.1, 1000,
	                            N_("An interval is long beyond this many medians") },
	[THRESHOLD_FAST_COUNTS] = { "fast_counts", 2, 1, 1000,
	                            N_("A report is fast from this many counts on one axis") },
	[THRESHOLD_MIN_FAST_INTERVALS] = { "min_fast_intervals", 50, 2, 1e9,
	                                   N_("Fast intervals needed for a sustained rate") },
	[THRESHOLD_NOMINAL_TOLERANCE_PCT] = { "nominal_tolerance_pct", 10, 0, 30,
	                                      N_("How near a standard rate counts as that rate") },
	[THRESHOLD_BELOW_EXPECTED_PCT] = { "below_expected_pct", 10, 0, 100,
	                                   N_("How far below expected_hz is worth a retest") },
#define THRESHOLD_ROWS
#include "measure/rows_buttons.inc"
#include "measure/rows_gaps.inc"
#include "measure/rows_motion.inc"
#include "measure/rows_wheel.inc"
#undef THRESHOLD_ROWS
};

const struct threshold_info *threshold_info(enum threshold threshold)
{
	return &table[threshold];
}

struct thresholds thresholds_standard(void)
{
	struct thresholds thresholds;

	for (int i = 0; i < THRESHOLD_COUNT; i++)
		thresholds.value[i] = table[i].standard;
	return thresholds;
}
