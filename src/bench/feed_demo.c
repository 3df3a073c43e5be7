#include <stdlib.h>

#include "base/memory.h"
#include "bench/feed.h"

#define TICK_US (20 * US_PER_MS)
#define BATCH 256

struct demo_feed {
	struct feed feed;
	struct demo demo;
	struct report next;
	struct loop_timer tick;
};

static void drain(struct feed *feed)
{
	struct demo_feed *self = CONTAINER_OF(feed, struct demo_feed, feed);
	int64_t now_us = feed_now_us(feed);

	while (self->next.time_us <= now_us) {
		struct report reports[BATCH];
		size_t count = 0;

		for (; count < BATCH && self->next.time_us <= now_us; self->next = demo_next(&self->demo))
			reports[count++] = self->next;
		feed->deliver(feed->context, reports, count);
	}
}

static void tick(void *context)
{
	struct demo_feed *self = context;

	loop_after(self->feed.bench->loop, &self->tick, TICK_US);
	drain(&self->feed);
}

static void close_feed(struct feed *feed)
{
	struct demo_feed *self = CONTAINER_OF(feed, struct demo_feed, feed);

	loop_cancel(feed->bench->loop, &self->tick);
	free(self);
}

struct feed *feed_demo(struct bench *bench, const struct demo_setup *setup)
{
	static const struct feed_ops ops = { .drain = drain, .close = close_feed };
	struct demo_feed *self = mem_alloc(1, sizeof *self);

	self->feed = (struct feed){ .ops = &ops, .bench = bench };
	demo_describe(setup, &self->feed.device);
	demo_init(&self->demo, setup, loop_now_us(bench->loop));
	self->next = demo_next(&self->demo);
	self->tick = (struct loop_timer){ .fire = tick, .context = self };
	loop_after(bench->loop, &self->tick, TICK_US);
	return &self->feed;
}
