/* What turns from black to white for the light sensor: a display of our own, a terminal, or a simulation. */
#pragma once

#include "bench/bench.h"

struct target {
	/* Never blocks. A change that comes while another is under way follows it. */
	void (*show)(struct target *target, bool white);
	/* Puts back what was there, and frees the target; perhaps through a job on the devices worker. */
	void (*close)(struct target *target);
	const char *kind;  /* "drm", "terminal" or "simulated" */
	char name[96];     /* "/dev/dri/card0 HDMI-A-1 1920x1080" */
	double refresh_hz; /* 0 if unknown */
	bool tearing;      /* changes do not wait for the vertical blank */
	bool remote;       /* the picture crosses a network */
	/* The user sets these. A target that knows when a change took effect tells it, on the loop's clock.
	 */
	void (*flipped)(void *context, bool white, int64_t flip_us);
	void *context;
};
