/* Statistics of small sets of values. */
#pragma once

#include <stddef.h>

void stats_sort(double *values, size_t count);

/* Interpolates linearly at rank (count - 1) * fraction. Needs one value at least. */
double stats_percentile(const double *sorted, size_t count, double fraction);

double stats_mean(const double *values, size_t count);

/* The sample standard deviation (N - 1). Needs two values at least. */
double stats_sample_sd(const double *values, size_t count);
