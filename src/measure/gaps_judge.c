#include "measure/gaps_judge.h"

#include <math.h>
#include <stdlib.h>

#include "base/macros.h"
#include "base/units.h"
#include "measure/tally.h"

#define CALM_INTERVALS 16
#define CALM_FROM_PERIODS 0.75
#define SPIKE_PERIODS 1.25
#define RADIX 256
#define ON_GRID_PERIODS 0.25
#define ON_GRID_SHARE 0.9

/* A hand can turn round in this time, and cannot go from this speed to none within a poll. */
#define TURN_US (100 * US_PER_MS)
#define BRISK_COUNTS_S 4000

/* The value at `rank` in sorted order, in two passes whatever the values are. */
static uint32_t value_at(const uint32_t *values_us, size_t count, size_t rank)
{
	uint16_t highs[TALLY_LIMIT_US / RADIX + 1] = { 0 }, lows[RADIX] = { 0 };
	uint32_t high = 0, low = 0;

	for (size_t i = 0; i < count; i++)
		highs[values_us[i] / RADIX]++;
	for (; rank >= highs[high]; high++)
		rank -= highs[high];
	for (size_t i = 0; i < count; i++) {
		if (values_us[i] / RADIX == high)
			lows[values_us[i] % RADIX]++;
	}
	for (; rank >= lows[low]; low++)
		rank -= lows[low];
	return high * RADIX + low;
}

/* Whether nearly every interval is a whole number of periods, as when polls are only skipped. */
static bool is_on_grid(const uint32_t *fast_us, size_t count, double period_us)
{
	size_t near = 0;

	for (size_t i = 0; i < count; i++) {
		double periods = fast_us[i] / period_us;

		near += fabs(periods - fmax(1, round(periods))) < ON_GRID_PERIODS;
	}
	return (double)near >= ON_GRID_SHARE * (double)count;
}

/*
 * The median is exact for an even stream, but says nothing about one that comes in bunches. The mean
 * would take many skipped polls for a slower mouse whose reports are late.
 */
static double period_of(const uint32_t *fast_us, size_t count)
{
	double median_us = value_at(fast_us, count, count / 2);
	uint32_t limit_us = 3 * value_at(fast_us, count, count * 9 / 10);
	uint64_t kept = 0, sum_us = 0;

	for (size_t i = 0; i < count; i++) {
		kept += fast_us[i] <= limit_us;
		sum_us += fast_us[i] <= limit_us ? fast_us[i] : 0;
	}

	double mean_us = (double)sum_us / (double)kept;

	if (fabs(median_us - mean_us) < 0.1 * mean_us)
		return median_us;
	return mean_us < 2 * median_us && is_on_grid(fast_us, count, median_us) ? median_us : mean_us;
}

static void take_period(struct judge *judge, const struct beat *beats, size_t count)
{
	uint32_t fast_us[BLOCK_INTERVALS];
	double needed = fmin(judge->thresholds.value[THRESHOLD_MIN_FAST_INTERVALS], BLOCK_INTERVALS / 2.0);
	size_t fast = 0;

	for (size_t i = 0; i < count; i++) {
		if (beats[i].flags & BEAT_FAST_INTERVAL)
			fast_us[fast++] = (uint32_t)beats[i].interval_us;
	}
	/* The intervals of a new level are known to be alike, so few will do. */
	if (fast == 0 || ((double)fast < needed && !(beats->flags & BEAT_NEW_LEVEL)))
		return;
	judge->period_us = period_of(fast_us, fast);
	if (fast > judge->ledger.period_support && judge->period_us > 0) {
		judge->ledger.period_us = judge->period_us;
		judge->ledger.period_support = fast;
	}
}

static double size_of(const struct beat *beat)
{
	return (double)MAX(llabs(beat->dx), llabs(beat->dy));
}

static bool is_gap(const struct judge *judge, const struct beat *beat)
{
	return (double)beat->interval_us >= judge->thresholds.value[THRESHOLD_GAP_PERIODS] * judge->period_us;
}

/* A report after another gap may hold the motion of several polls, which is no change of speed. */
static bool side_is_steady(const struct judge *judge, const struct beat *nearest, ptrdiff_t direction)
{
	for (ptrdiff_t i = 0; i < SIDE_REPORTS; i++) {
		const struct beat *beat = nearest + i * direction;
		double polls = is_gap(judge, beat) ? (double)beat->interval_us / judge->period_us : 1;

		if (!(beat->flags & BEAT_FAST) || 2 * size_of(nearest) < size_of(beat) / polls)
			return false;
	}
	return true;
}

/* The hand goes on round its circle while the mouse is frozen, and may then point any way. */
static bool may_have_turned(const struct judge *judge, const struct beat *after)
{
	return after->interval_us >= TURN_US &&
	       fmin(size_of(after - 1), size_of(after)) * US_PER_S >= BRISK_COUNTS_S * judge->period_us;
}

static bool is_steady(const struct judge *judge, const struct beat *after)
{
	const struct beat *before = after - 1;

	return side_is_steady(judge, before, -1) && side_is_steady(judge, after, 1) &&
	       ((after->flags & BEAT_TIME_ONLY) || may_have_turned(judge, after) ||
	        (double)before->dx * after->dx + (double)before->dy * after->dy > 0);
}

static bool reaches_stall(const struct judge *judge, const struct gap *gap)
{
	return (double)gap->length_us >= judge->thresholds.value[THRESHOLD_STALL_PERIODS] * gap->period_us &&
	       us_to_ms(gap->length_us) >= judge->thresholds.value[THRESHOLD_STALL_MS];
}

static enum cause episode_cause(const struct judge *judge)
{
	const struct episode *episode = &judge->episode;

	if (2 * episode->debt_us < fmax(episode->gaps[0].period_us, episode->added_us))
		return CAUSE_LATE;
	for (size_t i = 0; i < episode->count; i++) {
		if (reaches_stall(judge, &episode->gaps[i]))
			return judge->ledger.times_only ? CAUSE_UNEXPLAINED : CAUSE_STALL;
	}
	return CAUSE_SKIP;
}

static void close_episode(struct judge *judge)
{
	struct episode *episode = &judge->episode;

	if (episode->count == 0)
		return;

	enum cause cause = episode_cause(judge);

	judge->ledger.stalls += cause == CAUSE_STALL;
	if ((cause == CAUSE_LATE || cause == CAUSE_SKIP) && episode->debt_us > 0)
		judge->ledger.skipped_polls +=
			(uint64_t)llround(episode->debt_us / episode->gaps[0].period_us);
	for (size_t i = 0; i < episode->count; i++) {
		episode->gaps[i].cause = cause;
		episode->gaps[i].summed &= cause != CAUSE_LATE;
		gap_ledger_add(&judge->ledger, &episode->gaps[i]);
	}
	episode->count = 0;
}

static struct gap gap_before(const struct judge *judge, const struct beat *beat, enum cause cause)
{
	return (struct gap){ .start_us = beat->time_us - beat->interval_us,
		             .length_us = beat->interval_us,
		             .period_us = judge->period_us,
		             .cause = cause };
}

static void add_plain_gap(struct judge *judge, const struct beat *beat, enum cause cause)
{
	struct gap gap = gap_before(judge, beat, cause);

	close_episode(judge);
	gap_ledger_add(&judge->ledger, &gap);
}

static void add_steady_gap(struct judge *judge, const struct beat *beat)
{
	struct episode *episode = &judge->episode;
	const struct beat *before = beat - 1;
	struct gap gap = gap_before(judge, beat, CAUSE_NONE);
	double polls = fmax(2, (double)gap.length_us / gap.period_us);

	if (episode->count == EPISODE_GAPS)
		close_episode(judge);
	if (episode->count == 0) {
		bool comparable = !(before->flags & (BEAT_LEFT_OUT | BEAT_OVERRUN));

		episode->debt_us = comparable ? fmin(0, (double)before->interval_us - gap.period_us) : 0;
		episode->added_us = 0;
	}
	/* Nearer to the motion of all its polls than to that of one. */
	gap.summed = !(beat->flags & BEAT_TIME_ONLY) && 2 * size_of(beat) >= (1 + polls) * size_of(before);
	episode->added_us += (double)gap.length_us - gap.period_us;
	episode->gaps[episode->count++] = gap;
}

static void follow_episode(struct judge *judge, const struct beat *beat)
{
	struct episode *episode = &judge->episode;
	bool calm = (double)beat->interval_us >= CALM_FROM_PERIODS * judge->period_us && !is_gap(judge, beat);

	episode->debt_us += (double)beat->interval_us - judge->period_us;
	episode->calm = calm ? episode->calm + 1 : 0;
	if (episode->debt_us < judge->period_us / 2 || episode->calm == CALM_INTERVALS)
		close_episode(judge);
}

/* Returns whether the interval is a spike. */
static bool judge_interval(struct judge *judge, const struct beat *beat)
{
	bool fast = beat->flags & BEAT_FAST_INTERVAL, gap = is_gap(judge, beat);

	judge->ledger.fast_intervals += fast;
	judge->ledger.bunched_intervals += fast && (double)beat->interval_us < judge->period_us / 2;
	if (gap && !is_steady(judge, beat)) {
		add_plain_gap(judge, beat, judge->ledger.times_only ? CAUSE_UNEXPLAINED : CAUSE_HAND);
		return false;
	}
	if (gap)
		add_steady_gap(judge, beat);
	if (judge->episode.count > 0)
		follow_episode(judge, beat);
	/* With times only, the rests of a hand that sweeps to and fro would keep a rhythm. */
	return (fast || (gap && !judge->ledger.times_only)) &&
	       (double)beat->interval_us >= SPIKE_PERIODS * judge->period_us;
}

static void judge_beat(struct judge *judge, const struct beat *beat)
{
	bool spike = false;

	judge->ledger.times_only |= (beat->flags & BEAT_TIME_ONLY) != 0;
	if (beat->flags & BEAT_OVERRUN)
		add_plain_gap(judge, beat, CAUSE_OVERRUN);
	else if (beat->flags & BEAT_SUSPENDED)
		add_plain_gap(judge, beat, CAUSE_SUSPEND);
	else if ((beat->flags & BEAT_LEFT_OUT) || judge->period_us == 0)
		close_episode(judge);
	else
		spike = judge_interval(judge, beat);
	if (spike && !judge->in_spike)
		rhythm_add(&judge->ledger.rhythm, beat->time_us - beat->interval_us);
	judge->in_spike = spike;
}

void judge_block(struct judge *judge, const struct beat *beats, size_t count)
{
	if (beats->flags & BEAT_NEW_LEVEL)
		close_episode(judge);
	take_period(judge, beats, count);
	for (size_t i = 0; i < count; i++)
		judge_beat(judge, &beats[i]);
}

void judge_close(struct judge *judge)
{
	close_episode(judge);
	gap_ledger_close(&judge->ledger);
}
