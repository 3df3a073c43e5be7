/*
 * The tip on D2. Its first falling edge is stamped and disarms it, so a bouncing contact is one touch. The
 * touch arms the comparator on D3, whose first falling edge is stamped in the same way.
 */
#pragma once

#include "timer.h"

struct probe {
	bool armed;
	uint8_t open_ms; /* for how long the tip has been off the tape, while disarmed */
};

void probe_init(void);

/* Call once a millisecond. */
void probe_tick(struct probe *probe);

/* Arms a disarmed probe whose tip has been off the tape for 80 ms, and says whether it did. */
bool probe_try_arm(struct probe *probe);

/* True once for each touch. */
bool probe_take_touch(struct probe *probe, struct stamp *when);

/* Both are about the last touch: whether D3 was low already, and otherwise whether it has fallen since. */
bool probe_was_lit(void);
bool probe_light_edge(struct stamp *when);
