#include "statistics.h"

void statistics_add(struct statistics *statistics, int32_t us)
{
	if (!statistics->count || us < statistics->min_us)
		statistics->min_us = us;
	if (!statistics->count || us > statistics->max_us)
		statistics->max_us = us;
	statistics->last_us = us;
	statistics->sum_us += us;
	statistics->count++;

	int32_t half = statistics->sum_us < 0 ? -statistics->count / 2 : statistics->count / 2;

	statistics->mean_us = (int32_t)((statistics->sum_us + half) / statistics->count);
}
