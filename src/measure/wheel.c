#include "measure/wheel.h"

#include <stdlib.h>

#include "base/memory.h"

struct wheel {
	struct analysis_setup setup;
};

struct wheel *wheel_new(const struct analysis_setup *setup)
{
	struct wheel *wheel = mem_alloc(1, sizeof *wheel);

	wheel->setup = *setup;
	return wheel;
}

void wheel_free(struct wheel *wheel)
{
	free(wheel);
}

void wheel_add(struct wheel *wheel, const struct report *report, int64_t time_us)
{
	(void)wheel, (void)report, (void)time_us;
}

void wheel_result(const struct wheel *wheel, const struct ending *ending, struct result *result)
{
	(void)wheel, (void)ending, (void)result;
}

int wheel_progress(const struct wheel *wheel, int64_t now_us)
{
	(void)wheel, (void)now_us;
	return 0;
}
