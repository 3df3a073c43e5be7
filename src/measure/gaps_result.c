/* From the ledger of gaps to figures and findings. A withheld figure is NAN, so no finding rests on one. */
#include <math.h>

#include "base/macros.h"
#include "measure/device.h"
#include "measure/gaps.h"
#include "measure/rate.h"

static void set_counts(const struct gap_ledger *ledger, struct result *result)
{
	double pct_each = 100 / (double)ledger->fast_intervals;
	uint64_t count = 0;

	for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
		count += ledger->gaps[cause];
	result_set(result, METRIC_GAPS_PERIOD_US, ledger->period_us);
	result_set(result, METRIC_GAPS_COUNT, (double)count);
	result_set(result, METRIC_GAPS_HAND, (double)ledger->gaps[CAUSE_HAND]);
	result_set(result, METRIC_GAPS_LATE, (double)ledger->gaps[CAUSE_LATE]);
	result_set(result, METRIC_GAPS_SKIPPED, (double)ledger->skipped_polls);
	result_set(result, METRIC_GAPS_STALLS, (double)ledger->stalls);
	result_set(result, METRIC_GAPS_SUMMED, (double)ledger->summed);
	result_set(result, METRIC_GAPS_LATE_PCT, (double)ledger->gaps[CAUSE_LATE] * pct_each);
	result_set(result, METRIC_GAPS_SKIPPED_PCT, (double)ledger->skipped_polls * pct_each);
	result_set(result, METRIC_GAPS_BUNCHED_PCT, (double)ledger->bunched_intervals * pct_each);
}

static bool is_often(const struct gap_ledger *ledger, const double *limits, double count, enum threshold pct)
{
	return count >= limits[THRESHOLD_MIN_IRREGULAR] &&
	       100 * count >= limits[pct] * (double)ledger->fast_intervals;
}

static bool is_bunched(const struct gap_ledger *ledger, const double *limits)
{
	return is_often(ledger, limits, (double)ledger->bunched_intervals, THRESHOLD_BUNCHED_PCT);
}

static void set_periodic(const struct gap_ledger *ledger, const double *limits, struct result *result)
{
	double period_us = rhythm_period_us(&ledger->rhythm, limits[THRESHOLD_MIN_IRREGULAR],
	                                    limits[THRESHOLD_PERIODIC_PCT] / 100);

	if (is_bunched(ledger, limits))
		result_withhold(result, METRIC_GAPS_PERIODIC_MS, N_("bunches hide any rhythm"));
	else if (isnan(period_us))
		result_withhold(result, METRIC_GAPS_PERIODIC_MS, N_("no spikes keep a rhythm"));
	else
		result_set(result, METRIC_GAPS_PERIODIC_MS, period_us / 1000);
}

static void withhold_for_times_only(const struct gap_ledger *ledger, struct result *result)
{
	static const enum metric metrics[] = { METRIC_GAPS_HAND, METRIC_GAPS_STALLS, METRIC_GAPS_SUMMED,
		                               METRIC_GAPS_LEVEL_SWITCHES };

	for (size_t i = 0; i < ARRAY_LEN(metrics); i++)
		result_withhold(result, metrics[i], N_("times alone do not show the hand"));
	result_set(result, METRIC_GAPS_UNEXPLAINED, (double)ledger->gaps[CAUSE_UNEXPLAINED]);
}

static const char *why_unjudged(const struct gap_ledger *ledger, const struct result *result)
{
	for (size_t i = 0; i < result->remark_count; i++) {
		if (result->remarks[i].code == REMARK_COARSE_CLOCK)
			return N_("the clock is too coarse");
	}
	if (ledger->period_us == 0 || isnan(result_value(result, METRIC_SUSTAINED_HZ)))
		return N_("too little fast motion: move faster");
	return NULL;
}

static void set_figures(const struct gaps *gaps, const struct gap_ledger *ledger, struct result *result)
{
	const struct analysis_setup *setup = gaps_setup(gaps);
	const char *why = why_unjudged(ledger, result);

	if (why) {
		for (enum metric metric = METRIC_GAPS_PERIOD_US; metric <= METRIC_GAPS_LEVEL_SWITCHES;
		     metric++) {
			if (metric != METRIC_GAPS_UNEXPLAINED)
				result_withhold(result, metric, why);
		}
	} else {
		set_counts(ledger, result);
		set_periodic(ledger, setup->thresholds.value, result);
		result_set(result, METRIC_GAPS_LEVEL_SWITCHES, (double)gaps_levels(gaps)->switches);
		if (ledger->times_only)
			withhold_for_times_only(ledger, result);
	}
	result_set(result, METRIC_GAPS_OVERRUNS, (double)ledger->gaps[CAUSE_OVERRUN]);
	if (setup->sees_suspends || ledger->gaps[CAUSE_SUSPEND] > 0)
		result_set(result, METRIC_GAPS_SUSPENDS, (double)ledger->gaps[CAUSE_SUSPEND]);
	else
		result_withhold(result, METRIC_GAPS_SUSPENDS, N_("USB power was not watched"));
}

static void withdraw(struct result *result, enum remark_code code)
{
	size_t kept = 0;

	for (size_t i = 0; i < result->remark_count; i++) {
		if (result->remarks[i].code != code)
			result->remarks[kept++] = result->remarks[i];
	}
	result->remark_count = kept;
}

/* The rate section takes every pause, and every shortfall of the average, for the hand's. */
static void clear_the_hand(const struct gap_ledger *ledger, const struct thresholds *thresholds,
                           const struct ending *ending, struct result *result)
{
	bool has_other_cause = result_value(result, METRIC_GAPS_STALLS) > 0 ||
	                       result_value(result, METRIC_GAPS_LEVEL_SWITCHES) > 0;

	if (has_other_cause &&
	    ledger->hand_us + ending->stop_us - ledger->last_us < rate_pause_us(thresholds))
		withdraw(result, REMARK_HAND_PAUSED);
}

static void find_stalls(const struct gap_ledger *ledger, const double *limits, struct result *result)
{
	double stalls = result_value(result, METRIC_GAPS_STALLS);

	if (stalls > 0)
		RESULT_REMARK(result,
		              stalls >= limits[THRESHOLD_MIN_STALLS] ? REMARK_STALLS : REMARK_FEW_STALLS,
		              { { "stalls", stalls }, { "longest_ms", us_to_ms(ledger->longest_stall_us) } });
}

/* Bunches are late by their nature, so one finding stands for both. */
static void find_unevenness(const struct gap_ledger *ledger, const double *limits, struct result *result)
{
	double late = result_value(result, METRIC_GAPS_LATE),
	       skipped = result_value(result, METRIC_GAPS_SKIPPED);
	double periodic_ms = result_value(result, METRIC_GAPS_PERIODIC_MS);
	bool bunched = is_bunched(ledger, limits);

	if (bunched)
		RESULT_REMARK(result, REMARK_BUNCHED,
		              { { "sustained_hz", result_value(result, METRIC_SUSTAINED_HZ) },
		                { "bunched_pct", result_value(result, METRIC_GAPS_BUNCHED_PCT) } });
	if (is_often(ledger, limits, skipped, THRESHOLD_IRREGULAR_PCT))
		RESULT_REMARK(result, REMARK_SKIPPED_POLLS,
		              { { "skipped_polls", skipped },
		                { "skipped_pct", result_value(result, METRIC_GAPS_SKIPPED_PCT) } });
	if (!bunched && is_often(ledger, limits, late, THRESHOLD_IRREGULAR_PCT))
		RESULT_REMARK(result, REMARK_LATE_REPORTS,
		              { { "late_reports", late },
		                { "late_pct", result_value(result, METRIC_GAPS_LATE_PCT) } });
	if (!isnan(periodic_ms))
		RESULT_REMARK(result, REMARK_PERIODIC, { { "periodic_ms", periodic_ms } });
}

static void find_levels(const struct levels *levels, struct result *result)
{
	double low_hz = INFINITY, high_hz = 0;

	for (size_t i = 0; i < levels->count; i++) {
		low_hz = fmin(low_hz, spell_hz(&levels->items[i]));
		high_hz = fmax(high_hz, spell_hz(&levels->items[i]));
	}
	if (result_value(result, METRIC_GAPS_LEVEL_SWITCHES) > 0)
		RESULT_REMARK(result, REMARK_RATE_LEVELS,
		              { { "low_hz", low_hz },
		                { "high_hz", high_hz },
		                { "switches", (double)levels->switches } });
}

/* Whether the mouse keeps to `limit_hz`, and that is well short of `wanted_hz`. */
static bool is_held_at(const struct analysis_setup *setup, const struct result *result, double limit_hz,
                       double wanted_hz)
{
	const double *limits = setup->thresholds.value;

	return fabs(result_value(result, METRIC_SUSTAINED_HZ) - limit_hz) <=
	               limit_hz * limits[THRESHOLD_NOMINAL_TOLERANCE_PCT] / 100 &&
	       limit_hz < wanted_hz * (1 - limits[THRESHOLD_BELOW_EXPECTED_PCT] / 100);
}

static void find_cap(const struct analysis_setup *setup, struct result *result)
{
	double speed_hz = setup->link_mbps > FULL_SPEED_MBPS ? HIGH_SPEED_HZ : FULL_SPEED_HZ;
	double wanted_hz = fmax(setup->expected_hz, setup->requested_hz);
	bool fills_link = setup->link_mbps > 0 && speed_hz == FULL_SPEED_HZ &&
	                  is_held_at(setup, result, speed_hz, INFINITY);

	if (setup->link_mbps > 0)
		result_set(result, METRIC_GAPS_LINK_LIMIT_HZ,
		           setup->requested_hz > 0 ? fmin(speed_hz, setup->requested_hz) : speed_hz);
	else
		result_withhold(result, METRIC_GAPS_LINK_LIMIT_HZ, N_("no USB link is known"));
	if (fills_link && is_held_at(setup, result, speed_hz, wanted_hz)) {
		withdraw(result, REMARK_BELOW_REQUESTED);
		RESULT_REMARK(result, REMARK_LINK_CAPPED,
		              { { "link_mbps", setup->link_mbps },
		                { "limit_hz", speed_hz },
		                { "wanted_hz", wanted_hz } });
	} else if (fills_link && setup->expected_hz <= 0) {
		/* A faster mouse that has fallen back describes itself as any full-speed one does. */
		RESULT_REMARK(result, REMARK_LINK_FULL,
		              { { "link_mbps", setup->link_mbps }, { "limit_hz", speed_hz } });
	} else if (is_held_at(setup, result, setup->requested_hz, setup->expected_hz)) {
		RESULT_REMARK(result, REMARK_ENDPOINT_CAPPED,
		              { { "limit_hz", setup->requested_hz }, { "wanted_hz", setup->expected_hz } });
	} else {
		for (int divisor = 2; divisor <= 8; divisor *= 2) {
			if (is_held_at(setup, result, setup->expected_hz / divisor, setup->expected_hz))
				RESULT_REMARK(result, REMARK_RATE_FRACTION, { { "divisor", divisor } });
		}
	}
}

void gaps_result(const struct gaps *gaps, const struct ending *ending, struct result *result)
{
	const double *limits = gaps_setup(gaps)->thresholds.value;
	struct gap_ledger ledger;

	gaps_so_far(gaps, &ledger);
	result->has_section[SECTION_GAPS] = true;
	set_figures(gaps, &ledger, result);
	clear_the_hand(&ledger, &gaps_setup(gaps)->thresholds, ending, result);
	find_stalls(&ledger, limits, result);
	if (!isnan(result_value(result, METRIC_GAPS_COUNT)))
		find_unevenness(&ledger, limits, result);
	find_levels(gaps_levels(gaps), result);
	find_cap(gaps_setup(gaps), result);
}
