/* Finds the moment when the light crosses the midpoint between a dark and a bright reading, either way up. */
#pragma once

#include "timer.h"

enum photon_outcome {
	PHOTON_WAITING,
	PHOTON_NOT_DARK, /* the first reading was already across */
	PHOTON_CROSSED,
};

struct photon {
	uint16_t dark, bright;
	bool has_dark, has_bright;
	bool seen_dark;
	uint16_t level;          /* the last reading, */
	struct stamp sampled_at; /* and when it was taken */
};

/* Takes the bright reading, or the dark one. */
void photon_learn(struct photon *photon, bool bright);

/* Whether both readings are taken, and far enough apart. */
bool photon_is_calibrated(const struct photon *photon);
uint16_t photon_threshold(const struct photon *photon);
bool photon_is_rising(const struct photon *photon);

/* After the start, poll on every turn until there is an outcome. The sensor is ours meanwhile. */
void photon_start(struct photon *photon);
enum photon_outcome photon_poll(struct photon *photon);
