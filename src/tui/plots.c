#include "tui/plots.h"

void plots_hear(struct app *app, const struct report *reports, size_t count)
{
	(void)app, (void)reports, (void)count;
}

void plots_forget(struct app *app)
{
	(void)app;
}

void plots_open_live(struct app *app)
{
	(void)app;
}

void plots_open_run(struct app *app, int64_t id)
{
	(void)app, (void)id;
}

void plots_release(struct app *app)
{
	(void)app;
}
