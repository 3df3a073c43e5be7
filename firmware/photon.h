/* The threshold of the light: the midpoint between a dark and a bright reading, either way up. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct photon {
	uint16_t dark, bright;
	bool has_dark, has_bright;
};

/* Takes the bright reading, or the dark one. */
void photon_learn(struct photon *photon, bool bright);

/* Whether both readings are taken, and far enough apart. */
bool photon_is_calibrated(const struct photon *photon);
uint16_t photon_threshold(const struct photon *photon);
bool photon_is_rising(const struct photon *photon);

/* Whether a reading is on the bright side of the threshold. */
bool photon_is_seen(const struct photon *photon, uint16_t level);
