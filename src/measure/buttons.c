#include "measure/buttons.h"

#include <stdlib.h>

#include "base/memory.h"

struct buttons {
	struct analysis_setup setup;
};

struct buttons *buttons_new(const struct analysis_setup *setup)
{
	struct buttons *buttons = mem_alloc(1, sizeof *buttons);

	buttons->setup = *setup;
	return buttons;
}

void buttons_free(struct buttons *buttons)
{
	free(buttons);
}

void buttons_add(struct buttons *buttons, const struct report *report, int64_t time_us)
{
	(void)buttons, (void)report, (void)time_us;
}

void buttons_result(const struct buttons *buttons, const struct ending *ending, struct result *result)
{
	(void)buttons, (void)ending, (void)result;
}

int buttons_progress(const struct buttons *buttons, int64_t now_us)
{
	(void)buttons, (void)now_us;
	return 0;
}

bool buttons_any_held(const struct buttons *buttons)
{
	(void)buttons;
	return false;
}
