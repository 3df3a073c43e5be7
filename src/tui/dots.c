#include "tui/dots.h"

#include <stdlib.h>

#define BRAILLE_BLANK 0x2800u
#define BRAILLE_DOTS 0xffu

static uint32_t with_braille_dot(uint32_t character, int x, int y)
{
	static const uint8_t bits[DOTS_PER_COLUMN][DOTS_PER_ROW] = { { 0x01, 0x02, 0x04, 0x40 },
		                                                     { 0x08, 0x10, 0x20, 0x80 } };

	return ((character & ~BRAILLE_DOTS) == BRAILLE_BLANK ? character : BRAILLE_BLANK) | bits[x][y];
}

static uint32_t with_half(const struct half_glyphs *halves, uint32_t character, bool upper)
{
	if (character == halves->both || character == (upper ? halves->lower : halves->upper))
		return halves->both;
	return upper ? halves->upper : halves->lower;
}

void dots_set(struct area area, int x, int y, enum role role)
{
	const struct canvas *canvas = area.canvas;
	int column = x / DOTS_PER_COLUMN, row = y / DOTS_PER_ROW;

	if (x < 0 || y < 0 || column >= area.width || row >= area.height)
		return;

	uint32_t old = canvas->cells[(area.y + row) * canvas->width + area.x + column].character;

	area_put(area, column, row, role,
	         canvas->glyphs->has_braille
	                 ? with_braille_dot(old, x % DOTS_PER_COLUMN, y % DOTS_PER_ROW)
	                 : with_half(&canvas->glyphs->halves, old, y % DOTS_PER_ROW < DOTS_PER_ROW / 2));
}

/* The whole number nearest to distance * step / steps. */
static int part_of(int distance, int step, int steps)
{
	return (int)((2 * (int64_t)distance * step + (distance < 0 ? -steps : steps)) / (2 * (int64_t)steps));
}

void dots_line(struct area area, int x0, int y0, int x1, int y1, enum role role)
{
	int steps = MAX(abs(x1 - x0), abs(y1 - y0));

	dots_set(area, x0, y0, role);
	for (int step = 1; step <= steps; step++)
		dots_set(area, x0 + part_of(x1 - x0, step, steps), y0 + part_of(y1 - y0, step, steps), role);
}
