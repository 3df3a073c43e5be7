/* What a run holds for as long as it measures: the grab, and the CPU's wakefulness. All of it blocks. */
#pragma once

#include "base/json.h"
#include "bench/feed.h"

enum grab_policy {
	GRAB_MICE, /* unless the node carries a keyboard too */
	GRAB_ALWAYS,
	GRAB_NEVER,
};

struct custody {
	struct feed *feed;
	bool grabs, holds_cstates;
	int cstates_fd;
};

/* Decides what to hold. This one does not block. */
struct custody custody_plan(struct feed *feed, enum grab_policy policy, bool hold_cstates);

/* Takes hold, and adds the conditions of the run to `about`. On failure nothing is held. */
int custody_take(struct custody *custody, json_t *about, struct error *error);
void custody_release(struct custody *custody);

/* Gives the mouse back to the desktop while the process is stopped, and takes it again: false if it cannot.
 */
bool custody_lend_mouse(struct custody *custody, bool lend);
