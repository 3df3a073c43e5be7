/* The full-screen tester. */
#pragma once

#include "bench/request.h"

struct tui_options {
	const char *replay; /* a recording to play, or NULL */
	bool ascii, color;
};

/*
 * Runs until the user quits. If the last run could not be put in the archive, `unsaved` gets its outcome,
 * whose document the caller releases, so that it outlives the screen.
 */
int tui_run(const struct request *request, const struct tui_options *options, struct outcome *unsaved,
            struct error *error);
