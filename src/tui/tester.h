/* What the rate panes show: the movement of the moment, a run in progress, or the run that just ended. */
#pragma once

#include "bench/run.h"
#include "tui/theme.h"

struct app;

struct tester {
	struct analysis *live;
	int64_t last_motion_us; /* on the loop's clock */
	struct run *run;        /* stays a while after it is done, for the panes */
	int64_t duration_us;    /* of that run; 0 until stopped */
	int64_t done_us;
	bool until_stopped; /* for the next run */
	/* For this frame: */
	const struct analysis *shown; /* NULL before any motion */
	struct result result;
	bool moving;
};

/* Starts listening to the station's new feed. */
void tester_attach(struct app *app);

void tester_start(struct app *app);
void tester_stop(struct app *app);
void tester_clear(struct app *app);

/* A run is in progress or being saved. */
bool tester_is_busy(const struct app *app);

/* Whether the next frame would differ even with no new report. */
bool tester_is_changing(const struct app *app);

/* Brings `shown`, `result` and `moving` up to the present. */
void tester_update(struct app *app);

/* What to do next, or why a figure is missing. */
enum role tester_advise(struct app *app, char *out, size_t size);
