#include "bench/dozing.h"

#define SAMPLE_US (250 * US_PER_MS)

static void sample(struct job *job)
{
	struct dozing *dozing = CONTAINER_OF(job, struct dozing, job);

	dozing->latest = sample_read(dozing->feed->device.usb.port);
}

static void sampled(struct job *job)
{
	struct dozing *dozing = CONTAINER_OF(job, struct dozing, job);
	struct pm_sample last = dozing->last, latest = dozing->latest;
	struct feed *feed = dozing->feed;

	if (!dozing->running)
		return;
	loop_after(feed->bench->loop, &dozing->timer, SAMPLE_US);
	if (!latest.settled)
		return;
	dozing->last = latest;
	/* A suspend shows while it lasts, or else as a rise between two samples that both found it awake. */
	if (!latest.suspended &&
	    (!last.settled || last.suspended || latest.suspended_ms == last.suspended_ms))
		return;
	feed_drain(feed);
	if (dozing->running)
		feed->deliver(feed->context,
		              &(struct report){ .kind = latest.suspended ? REPORT_SUSPENDED : REPORT_RESUMED,
		                                .time_us = latest.time_us },
		              1);
}

static void tick(void *context)
{
	struct dozing *dozing = context;

	worker_post(dozing->feed->bench->devices, &dozing->job, sample, sampled);
}

void dozing_start(struct dozing *dozing, struct feed *feed)
{
	*dozing = (struct dozing){ .feed = feed, .timer = { .fire = tick, .context = dozing } };
	dozing->running = feed->evdev && feed->device.usb.port[0];
	if (dozing->running)
		tick(dozing);
}

void dozing_stop(struct dozing *dozing)
{
	if (dozing->running)
		loop_cancel(dozing->feed->bench->loop, &dozing->timer);
	dozing->running = false;
}
