/* Notices when USB power management suspends the mouse during a run, and tells the run with marks. */
#pragma once

#include "bench/feed.h"
#include "power/sample.h"

struct dozing {
	struct feed *feed;
	struct pm_sample last, latest;
	bool running;
	struct loop_timer timer;
	struct job job;
};

/* Delivers REPORT_SUSPENDED and REPORT_RESUMED through the feed. Does nothing for a mouse not on USB. */
void dozing_start(struct dozing *dozing, struct feed *feed);

/* It may be freed once a job posted to the devices worker after this is done. */
void dozing_stop(struct dozing *dozing);
