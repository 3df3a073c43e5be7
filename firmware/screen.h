/* What the display shows, worked out a column of pixels at a time: there is no frame buffer, nor any text. */
#pragma once

#include <stdbool.h>

#include "statistics.h"

enum {
	SCREEN_ROWS = 8,
	SCREEN_COLUMNS = 128
};

enum screen_state {
	SCREEN_NO_HOST,
	SCREEN_ARMED,
	SCREEN_MEASURING,
	SCREEN_LIFT,
	SCREEN_CALIBRATING,
	SCREEN_TEST_MODE,
};

struct screen {
	enum screen_state state;
	bool to_light;
	const struct statistics *statistics;
	int32_t shown_count, shown_last_us;

	const char *pattern; /* the rest of the row, in flash */
	uint32_t number;     /* what is left of the row's figure */
	uint8_t place;
	bool negative, blank;
	const uint8_t *glyph;
	uint8_t glyph_column;
};

/* Says whether the display needs drawing again. In test mode that is only on entering it. */
bool screen_update(struct screen *screen, enum screen_state state, bool to_light,
                   const struct statistics *statistics);

void screen_start_row(struct screen *screen, uint8_t row);

/* The lowest bit is the top pixel. */
uint8_t screen_next_column(struct screen *screen);
