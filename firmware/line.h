/* The probe's lines. Each is sent whole, or dropped whole. All text and labels are in flash: use PSTR(). */
#pragma once

#include <avr/pgmspace.h>

#include "cdc.h"
#include "timer.h"

struct line {
	struct cdc *cdc;
	uint8_t size;
	char text[112];
};

void line_text(struct line *line, const char *text);
void line_number(struct line *line, const char *label, int32_t number);
void line_ms(struct line *line, const char *label, int32_t us);
void line_stamp(struct line *line, const char *label, const struct stamp *stamp);
void line_ticks(struct line *line, const char *label, uint32_t ticks);
void line_end(struct line *line);

/* A line of text alone. */
void line_say(struct line *line, const char *text);

/* The whole reply to a clock exchange. */
void line_sync(struct line *line, uint8_t tag, const struct stamp *received_at);
