#include "measure/gaps_rhythm.h"

#include <math.h>

#include "base/macros.h"

#define BAND_BINS 5

struct band {
	double count, sum_us;
};

int octave_bin(int64_t time_us)
{
	return time_us > 1 ? (int)(BINS_PER_OCTAVE * log2((double)time_us)) : 0;
}

void rhythm_add(struct rhythm *rhythm, int64_t time_us)
{
	for (uint64_t i = 0; i < MIN(rhythm->spikes, RHYTHM_LAGS); i++) {
		int64_t spacing_us = time_us - rhythm->latest_us[i];
		int bin = octave_bin(spacing_us);

		if (bin < RHYTHM_BINS) {
			rhythm->counts[bin]++;
			rhythm->sums_us[bin] += spacing_us;
		}
	}
	rhythm->latest_us[rhythm->spikes++ % RHYTHM_LAGS] = time_us;
}

static struct band band_from(const struct rhythm *rhythm, int first)
{
	struct band band = { 0 };

	for (int bin = first; bin < MIN(first + BAND_BINS, RHYTHM_BINS); bin++) {
		band.count += rhythm->counts[bin];
		band.sum_us += (double)rhythm->sums_us[bin];
	}
	return band;
}

double rhythm_period_us(const struct rhythm *rhythm, double min_count, double min_share)
{
	double needed = fmax(min_count, min_share * (double)rhythm->spikes);

	for (int first = 0; first < RHYTHM_BINS; first++) {
		struct band best = band_from(rhythm, first);

		if (best.count < needed)
			continue;
		/* The first band with enough may hold only the lower side of the peak. */
		for (int shift = 1; shift < BAND_BINS; shift++) {
			struct band band = band_from(rhythm, first + shift);

			if (band.count > best.count)
				best = band;
		}
		return best.sum_us / best.count;
	}
	return NAN;
}
