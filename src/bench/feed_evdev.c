#include <stdlib.h>

#include "base/memory.h"
#include "bench/feed.h"

struct evdev_feed {
	struct feed feed;
	struct loop_source source;
	struct job closing;
};

static void unplugged(struct evdev_feed *self)
{
	struct feed *feed = &self->feed;

	loop_remove(feed->bench->loop, &self->source);
	feed->ended = true;
	feed->deliver(feed->context, &(struct report){ .kind = REPORT_UNPLUG, .time_us = feed_now_us(feed) },
	              1);
}

static void drain(struct feed *feed)
{
	struct report reports[EVDEV_BATCH];

	for (bool more = !feed->ended; more;) {
		ssize_t count = evdev_read(feed->evdev, reports, &more);

		if (count < 0)
			unplugged(CONTAINER_OF(feed, struct evdev_feed, feed));
		else if (count > 0)
			feed->deliver(feed->context, reports, (size_t)count);
	}
}

static void ready(void *context, bool hung_up)
{
	(void)hung_up;
	drain(context);
}

static void close_node(struct job *job)
{
	evdev_close(CONTAINER_OF(job, struct evdev_feed, closing)->feed.evdev);
}

static void closed(struct job *job)
{
	free(CONTAINER_OF(job, struct evdev_feed, closing));
}

static void close_feed(struct feed *feed)
{
	struct evdev_feed *self = CONTAINER_OF(feed, struct evdev_feed, feed);

	loop_remove(feed->bench->loop, &self->source);
	worker_post(feed->bench->devices, &self->closing, close_node, closed);
}

struct feed *feed_evdev(struct bench *bench, struct evdev *evdev, const struct device *device)
{
	static const struct feed_ops ops = { .drain = drain, .close = close_feed };
	struct evdev_feed *self = mem_alloc(1, sizeof *self);

	self->feed = (struct feed){ .ops = &ops, .bench = bench, .device = *device, .evdev = evdev };
	self->source = (struct loop_source){ evdev_fd(evdev), ready, &self->feed };
	loop_add(bench->loop, &self->source);
	return &self->feed;
}
