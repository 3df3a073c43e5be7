/* Whether spikes, the long intervals in steady motion, recur at one spacing. */
#pragma once

#include <stdint.h>

#define BINS_PER_OCTAVE 32
/* Spacings of up to 16 s. */
#define RHYTHM_BINS (24 * BINS_PER_OCTAVE)
/* Looking two spikes back, a stray one between two regular ones does not hide their spacing. */
#define RHYTHM_LAGS 2

/* Start from all zeros. */
struct rhythm {
	uint64_t spikes;
	int64_t latest_us[RHYTHM_LAGS];
	uint32_t counts[RHYTHM_BINS];
	int64_t sums_us[RHYTHM_BINS];
};

/* The bin of a time on a logarithmic scale; 0 up to 1 us. */
int octave_bin(int64_t time_us);

void rhythm_add(struct rhythm *rhythm, int64_t time_us);

/* The shortest spacing that `min_count` spikes and `min_share` of them all keep to within 5%, or NAN. */
double rhythm_period_us(const struct rhythm *rhythm, double min_count, double min_share);
