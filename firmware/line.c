#include "line.h"

#include "digits.h"

static void put(struct line *line, char character)
{
	if (line->size < sizeof line->text)
		line->text[line->size++] = character;
}

void line_text(struct line *line, const char *text)
{
	for (char character; (character = (char)pgm_read_byte(text)); text++)
		put(line, character);
}

static void put_decimal(struct line *line, int32_t value, uint8_t decimals)
{
	uint32_t rest = digits_magnitude(value);
	bool begun = false;

	if (value < 0)
		put(line, '-');
	for (uint8_t place = DIGITS_PLACES; place--;) {
		char digit = digits_take(&rest, place);

		begun = begun || digit != '0' || place == decimals;
		if (begun)
			put(line, digit);
		if (place && place == decimals)
			put(line, '.');
	}
}

void line_number(struct line *line, const char *label, int32_t number)
{
	line_text(line, label);
	put_decimal(line, number, 0);
}

void line_ms(struct line *line, const char *label, int32_t us)
{
	line_text(line, label);
	put_decimal(line, us, 3);
}

static inline __attribute__((always_inline)) char hex_digit(uint8_t nibble)
{
	return (char)(nibble < 10 ? '0' + nibble : 'a' - 10 + nibble);
}

static void put_hex(struct line *line, uint8_t byte)
{
	put(line, hex_digit(byte >> 4));
	put(line, hex_digit(byte & 0xf));
}

static void put_hex_word(struct line *line, uint16_t word)
{
	put_hex(line, (uint8_t)(word >> 8));
	put_hex(line, (uint8_t)word);
}

void line_ticks(struct line *line, const char *label, uint32_t ticks)
{
	line_text(line, label);
	put_hex_word(line, (uint16_t)(ticks >> 16));
	put_hex_word(line, (uint16_t)ticks);
}

void line_stamp(struct line *line, const char *label, const struct stamp *stamp)
{
	line_ticks(line, label, stamp->wraps);
	put_hex_word(line, stamp->ticks);
}

static void write_out(struct line *line)
{
	cdc_write(line->cdc, line->text, line->size);
	line->size = 0;
}

void line_end(struct line *line)
{
	put(line, '\r');
	put(line, '\n');
	write_out(line);
}

void line_say(struct line *line, const char *text)
{
	line_text(line, text);
	line_end(line);
}

/* Time spent after the second reading of the clock widens the host's bound, so all else comes before it. */
void line_sync(struct line *line, uint8_t tag, const struct stamp *received_at)
{
	if (cdc_room(line->cdc) < sizeof "SYNC:TT,123456789abc,HHHH\r\n")
		return;
	line_text(line, PSTR("SYNC:"));
	put_hex(line, tag);
	line_stamp(line, PSTR(","), received_at);
	put(line, ',');
	write_out(line);

	uint16_t held = timer_ticks_since(received_at);
	uint8_t high = (uint8_t)(held >> 8), low = (uint8_t)held;
	const char end[] = {
		hex_digit(high >> 4),
		hex_digit(high & 0xf),
		hex_digit(low >> 4),
		hex_digit(low & 0xf),
		'\r',
		'\n',
	};

	cdc_write(line->cdc, end, sizeof end);
	cdc_flush(line->cdc);
}
