#include "bench/target_demo.h"

#include <stdlib.h>

#include "base/memory.h"

/* It tears, so that a flip never waits; the panel and the sensor then take their time. */
#define FLIP_US 100
#define PANEL_US 4000
#define REFRESH_HZ 144
#define DARK 90
#define BRIGHT 720
#define COVERED_DARK 8
#define COVERED_BRIGHT 14
#define LIGHT_MAX 1023

struct demo_target {
	struct target target;
	struct loop *loop;
	struct rig *rig;
	unsigned faults;
};

static void show(struct target *target, bool white)
{
	struct demo_target *self = CONTAINER_OF(target, struct demo_target, target);
	int64_t flip_us = loop_now_us(self->loop) + FLIP_US;
	int level = white ? BRIGHT : DARK;

	if (self->faults & DEMO_FAULT(INVERTED))
		level = LIGHT_MAX - level;
	if (self->faults & DEMO_FAULT(COVERED))
		level = white ? COVERED_BRIGHT : COVERED_DARK;
	if (self->faults & DEMO_FAULT(COVERED) && white)
		self->faults &= ~DEMO_FAULT(COVERED);
	rig_demo_light(self->rig, level, flip_us + PANEL_US);
	target->flipped(target->context, white, flip_us);
}

static void close_target(struct target *target)
{
	free(CONTAINER_OF(target, struct demo_target, target));
}

struct target *target_demo(struct bench *bench, struct rig *rig, unsigned faults)
{
	struct demo_target *self = mem_alloc(1, sizeof *self);

	*self = (struct demo_target){ { show, close_target, "simulated", "Demo monitor", REFRESH_HZ,
		                        .tearing = true },
		                      bench->loop,
		                      rig,
		                      faults };
	return &self->target;
}
