/* Running figures of the samples. Start from all zeros. */
#pragma once

#include <stdint.h>

struct statistics {
	int32_t count;
	int32_t last_us, min_us, mean_us, max_us;
	int64_t sum_us;
};

void statistics_add(struct statistics *statistics, int32_t us);
