/* Capitals, digits and a little punctuation, five pixels by seven. */
#pragma once

#include <stdint.h>

enum {
	FONT_WIDTH = 5
};

/* Its columns from the left, in flash, with the top pixel in the lowest bit. Blank if there is none. */
const uint8_t *font_glyph(char character);
