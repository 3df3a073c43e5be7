/* The lowest and the highest reading in 100 ms. */
#pragma once

#include "line.h"

struct flicker {
	uint8_t left_ms; /* 0 unless an answer is due */
	uint16_t lowest, highest;
};

void flicker_start(struct flicker *flicker);

/* Until it has answered, it gets every reading, and a tick each millisecond. */
void flicker_feed(struct flicker *flicker, uint16_t level);
void flicker_tick(struct flicker *flicker, struct line *line);
