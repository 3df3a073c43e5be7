/* A 95% interval for the difference between two runs' medians. doc/compare.md has the method. */
#pragma once

#include "measure/distribution.h"

#define BOOTSTRAP_RESAMPLES 2000
#define BOOTSTRAP_CONFIDENCE_PCT 95
#define BOOTSTRAP_SAMPLES_MIN 5
#define BOOTSTRAP_INTERVALS_MIN 100

/* The medians of one run's resamples. They depend on that run and the seed, and on no other run. */
struct bootstrap {
	size_t units; /* samples or blocks drawn for each; 0 if there are too few values to resample */
	double median;
	double medians[BOOTSTRAP_RESAMPLES];
};

void bootstrap_resample(struct bootstrap *bootstrap, const struct distribution *distribution, uint64_t seed);

struct bootstrap_difference {
	double delta, low, high;
	bool clear; /* the interval does not hold 0 */
};

/* `other` less `baseline`. Both need units. */
struct bootstrap_difference bootstrap_difference(const struct bootstrap *baseline,
                                                 const struct bootstrap *other);
