/* What becomes of a run of any kind when it ends on the screen. */
#pragma once

#include "tui/tui.h"

struct app;

struct results {
	struct outcome last;
	struct unarchived *unarchived;
};

/* Says how it ended, keeps it for the details, and brings History up to date. */
void results_take(struct app *app, const struct outcome *outcome);

void results_show_last(struct app *app);
void results_release(struct app *app);
