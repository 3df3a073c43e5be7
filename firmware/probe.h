/* The tip on D2. Its first falling edge is stamped and disarms it, so a bouncing contact is one touch. */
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
