/* The light sensor on F0. A conversion takes 13 us, and gives 0 to 1023. */
#pragma once

#include "timer.h"

/* Readings back to back: each conversion runs while the one before it is looked at. */
struct light_stream {
	uint16_t level;          /* the last reading, */
	struct stamp sampled_at; /* when it was taken, to within 2.5 us, */
	uint16_t gap_ticks;      /* and how long after the one before */
	struct stamp started_at; /* of the conversion that runs */
};

void light_init(void);

/* No reading from before this call is delivered. To stop the stream, stop polling it. */
void light_stream_start(struct light_stream *stream);

/* True when there is a new reading. */
bool light_stream_poll(struct light_stream *stream);

/* One reading, for which it waits. */
uint16_t light_read(void);

/* Of 16 readings, for which it waits. */
uint16_t light_mean(void);
