#include "measure/bootstrap.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/memory.h"
#include "base/random.h"
#include "measure/stats.h"

/* The normal distribution's 97.5th percentile. */
#define Z 1.959964

/* A resample, as how often each unit was drawn: a block of intervals, or a sample by its rank. */
struct resample {
	const struct distribution *of;
	uint32_t *draws;
};

static double sample_at(const struct resample *resample, uint64_t rank)
{
	uint64_t unit = 0;

	for (uint64_t seen = resample->draws[0]; seen <= rank;)
		seen += resample->draws[++unit];
	return resample->of->levels[distribution_level_at(resample->of, unit)].value;
}

static uint64_t intervals_at_most(const struct resample *resample, size_t level)
{
	uint64_t count = 0;

	for (size_t i = 0; i < resample->of->block_count; i++)
		count += (uint64_t)resample->draws[i] * resample->of->blocks[i][level];
	return count;
}

static double interval_at(const struct resample *resample, uint64_t rank)
{
	size_t low = 0;

	for (size_t left = resample->of->level_count; left > 1; left -= left / 2) {
		if (intervals_at_most(resample, low + left / 2 - 1) <= rank)
			low += left / 2;
	}
	return resample->of->levels[low].value;
}

static double median_of(const struct resample *resample)
{
	const struct distribution *of = resample->of;
	uint64_t count = of->block_count ? intervals_at_most(resample, of->level_count - 1) : of->count;
	double (*at)(const struct resample *, uint64_t) = of->block_count ? interval_at : sample_at;

	return (at(resample, (count - 1) / 2) + at(resample, count / 2)) / 2;
}

void bootstrap_resample(struct bootstrap *bootstrap, const struct distribution *distribution, uint64_t seed)
{
	bool by_blocks = distribution->kind == DISTRIBUTION_INTERVALS;
	size_t units = by_blocks ? distribution->block_count : (size_t)distribution->count;

	bootstrap->units = 0;
	if (distribution->count < (by_blocks ? BOOTSTRAP_INTERVALS_MIN : BOOTSTRAP_SAMPLES_MIN))
		return;

	struct resample resample = { distribution, mem_alloc(units, sizeof *resample.draws) };
	struct random seeds = { seed };

	bootstrap->units = units;
	bootstrap->median = distribution_quantile(distribution, 0.5);
	for (size_t i = 0; i < BOOTSTRAP_RESAMPLES; i++) {
		struct random random = { random_next(&seeds) };

		memset(resample.draws, 0, units * sizeof *resample.draws);
		for (size_t draw = 0; draw < units; draw++)
			resample.draws[random_below(&random, (uint32_t)units)]++;
		bootstrap->medians[i] = median_of(&resample);
	}
	free(resample.draws);
}

/*
 * The share of the resamples to leave out at each end. At 2.5% the interval is too narrow for few units, so
 * it is widened as Student's t would be (Hesterberg's expanded percentile interval).
 */
static double tail_share(size_t units)
{
	double freedom = (double)units - 1;
	double t = Z + (pow(Z, 3) + Z) / (4 * freedom) +
	           (5 * pow(Z, 5) + 16 * pow(Z, 3) + 3 * Z) / (96 * freedom * freedom);

	return erfc(t * sqrt((double)units / freedom) / M_SQRT2) / 2;
}

struct bootstrap_difference bootstrap_difference(const struct bootstrap *baseline,
                                                 const struct bootstrap *other)
{
	double deltas[BOOTSTRAP_RESAMPLES];

	assert(baseline->units > 0 && other->units > 0);
	/* Resamples of the same number come from the same draws, so each is paired with a far one. */
	for (size_t i = 0; i < BOOTSTRAP_RESAMPLES; i++)
		deltas[i] = other->medians[i] -
		            baseline->medians[(i + BOOTSTRAP_RESAMPLES / 2) % BOOTSTRAP_RESAMPLES];
	stats_sort(deltas, BOOTSTRAP_RESAMPLES);

	double tail = tail_share(MIN(baseline->units, other->units));
	size_t left_out = (size_t)(tail * BOOTSTRAP_RESAMPLES);
	double low = deltas[left_out], high = deltas[BOOTSTRAP_RESAMPLES - 1 - left_out];

	return (struct bootstrap_difference){ other->median - baseline->median, low, high,
		                              low > 0 || high < 0 };
}
