#include "figure.h"

/* A touch is pending for 3 s, so no latency has more. */
enum {
	MOST_DIGITS = 7
};

bool figure_read(struct figure *figure, uint8_t byte)
{
	if (byte == '=') {
		*figure = (struct figure){ .open = true };
	} else if (!figure->open) {
		return false;
	} else if (byte == '-' && !figure->digits && !figure->negative) {
		figure->negative = true;
	} else if (byte >= '0' && byte <= '9' && figure->digits < MOST_DIGITS) {
		figure->us = figure->us * 10 + (figure->negative ? '0' - byte : byte - '0');
		figure->digits++;
	} else {
		figure->open = false;
		return (byte == '\n' || byte == '\r') && figure->digits;
	}
	return false;
}
