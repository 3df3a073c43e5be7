/*
 * From a touch to its sample, and the lines that tell of it.
 *
 *   IDLE --touch--> AWAITING_HOST  --H, =, X or 3 s-----------> IDLE, and the probe is armed once the tip
 *        `-touch--> AWAITING_LIGHT --a crossing or 400 ms-----> IDLE  has been off the tape for long enough
 */
#pragma once

#include "line.h"
#include "photon.h"
#include "statistics.h"

enum measurement_stage {
	MEASUREMENT_IDLE,
	MEASUREMENT_AWAITING_HOST,
	MEASUREMENT_AWAITING_LIGHT,
};

struct measurement {
	enum measurement_stage stage;
	bool stamps;   /* the host has sent U */
	bool to_light; /* the host has sent O */
	uint16_t left_ms;
	struct stamp touched_at;
	struct line *line;
	struct photon photon;
	struct statistics clicks, lights;
};

void measurement_start(struct measurement *measurement, const struct stamp *touched_at);

/* On every turn, and once a millisecond. */
void measurement_poll(struct measurement *measurement);
void measurement_tick(struct measurement *measurement);

/* The host's answers H, = and X. Each is ignored unless a touch awaits it. */
void measurement_stop_clock(struct measurement *measurement, int32_t offset_us);
void measurement_accept(struct measurement *measurement, int32_t us);
void measurement_abort(struct measurement *measurement);

/* Ends it without a word. */
void measurement_abandon(struct measurement *measurement);

/* Those of the present mode. */
const struct statistics *measurement_statistics(const struct measurement *measurement);
