#include "measure/motion.h"

#include <stdlib.h>

#include "base/memory.h"

struct motion {
	struct analysis_setup setup;
};

struct motion *motion_new(const struct analysis_setup *setup)
{
	struct motion *motion = mem_alloc(1, sizeof *motion);

	motion->setup = *setup;
	return motion;
}

void motion_free(struct motion *motion)
{
	free(motion);
}

void motion_add(struct motion *motion, const struct report *report, int64_t time_us)
{
	(void)motion, (void)report, (void)time_us;
}

void motion_result(const struct motion *motion, const struct ending *ending, struct result *result)
{
	(void)motion, (void)ending, (void)result;
}

int motion_progress(const struct motion *motion, int64_t now_us)
{
	(void)motion, (void)now_us;
	return 0;
}
