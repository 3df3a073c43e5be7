/*
 * An SH1106 on I2C. Each poll hands the bus one byte at most, and none waits. A display that is missing or
 * holds the bus is given up, and tried again a second later.
 */
#pragma once

#include "screen.h"

enum oled_presence {
	OLED_UNKNOWN,
	OLED_FOUND,
	OLED_MISSING,
};

/* What the bus is doing. */
enum oled_stage {
	OLED_RESTING,
	OLED_STARTING,
	OLED_ADDRESSING,
	OLED_WRITING,
	OLED_STOPPING,
};

struct oled {
	enum oled_presence presence;
	enum oled_stage stage;
	uint8_t transfer; /* of the frame */
	uint8_t sent;     /* bytes of the transfer */
	uint8_t stalled_ms;
	uint16_t rest_ms;
	struct screen screen;
};

/* `oled` starts as all zeros. */
void oled_init(struct oled *oled);

/* Call on every turn. */
void oled_poll(struct oled *oled);

/* Call once a millisecond. True when it is time for a frame; then update the screen and call oled_draw(). */
bool oled_tick(struct oled *oled);
void oled_draw(struct oled *oled, bool changed);
