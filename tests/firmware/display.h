/* An SH1106 and the I2C controller before it. simavr's controller has the wrong codes and the wrong speed. */
#pragma once

#include "chip.h"

enum display_health {
	DISPLAY_WORKING,
	DISPLAY_ABSENT,
	DISPLAY_STUCK, /* it holds the clock low */
};

struct display {
	enum display_health health;
	unsigned pixel_bytes; /* ever received */
	bool lit, pump_on, mirrored, flipped;
	uint8_t memory[8][132];
	uint8_t page, column;
	bool addressing, selected, expects_control, expects_argument;
	uint8_t control, command, status;
};

void display_attach(struct display *display, struct chip *chip, enum display_health health);

/* A row as the eye sees it, without trailing blanks. What is no known character reads as '?'. */
void display_read(const struct display *display, int row, char text[22]);
void display_print(const struct display *display);
