#include "measure/gaps.h"

#include <stdlib.h>

#include "base/memory.h"

struct gaps {
	struct analysis_setup setup;
};

struct gaps *gaps_new(const struct analysis_setup *setup)
{
	struct gaps *gaps = mem_alloc(1, sizeof *gaps);

	gaps->setup = *setup;
	return gaps;
}

void gaps_free(struct gaps *gaps)
{
	free(gaps);
}

void gaps_add(struct gaps *gaps, const struct report *report, int64_t time_us)
{
	(void)gaps, (void)report, (void)time_us;
}

void gaps_result(const struct gaps *gaps, const struct ending *ending, struct result *result)
{
	(void)gaps, (void)ending, (void)result;
}
