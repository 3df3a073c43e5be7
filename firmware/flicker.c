#include "flicker.h"

/* The first tick may come at once, so 100 ms take one more. */
enum {
	WINDOW_TICKS = 100 + 1
};

void flicker_start(struct flicker *flicker)
{
	*flicker = (struct flicker){ .left_ms = WINDOW_TICKS, .lowest = UINT16_MAX };
}

void flicker_feed(struct flicker *flicker, uint16_t level)
{
	if (level < flicker->lowest)
		flicker->lowest = level;
	if (level > flicker->highest)
		flicker->highest = level;
}

void flicker_tick(struct flicker *flicker, struct line *line)
{
	if (--flicker->left_ms)
		return;
	line_number(line, PSTR("FLICKER:"), flicker->lowest);
	line_number(line, PSTR(","), flicker->highest);
	line_end(line);
}
