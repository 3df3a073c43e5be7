#include "tui/compare_view.h"

void compare_view_open(struct app *app, const int64_t *ids, size_t count)
{
	(void)app, (void)ids, (void)count;
}

void compare_view_release(struct app *app)
{
	(void)app;
}
