#include "display.h"

#include "glyphs.h"
#include "support/unit.h"

enum {
	TWINT = 0x80,
	TWSTA = 0x20,
	TWSTO = 0x10,
	TWEN = 0x04,
	CONTINUED = 0x80,
	IS_DATA = 0x40
};

static void obey(struct display *display, uint8_t byte)
{
	if (display->expects_argument) {
		display->expects_argument = false;
		if (display->command == 0xad)
			display->pump_on = byte == 0x8b;
		return;
	}
	display->command = byte;
	if (byte < 0x10)
		display->column = (display->column & 0xf0) | byte;
	else if (byte < 0x20)
		display->column = (uint8_t)((display->column & 0x0f) | byte << 4);
	else if ((byte & 0xf8) == 0xb0)
		display->page = byte & 7;
	else if ((byte & 0xfe) == 0xae)
		display->lit = byte & 1;
	else if ((byte & 0xfe) == 0xa0)
		display->mirrored = byte & 1;
	else if ((byte & 0xf0) == 0xc0)
		display->flipped = byte & 8;
	else if (byte && strchr("\x81\xa8\xad\xd3\xd5\xd9\xda\xdb", byte))
		display->expects_argument = true;
	else if (byte != 0x40 && byte != 0xa4 && byte != 0xa6)
		fail_msg("the SH1106 model has no command 0x%02x", byte);
}

static void take(struct display *display, uint8_t byte)
{
	if (display->expects_control) {
		display->control = byte;
		display->expects_control = false;
		return;
	}
	if (display->control & IS_DATA) {
		assert_in_range(display->column, 0, 131);
		display->memory[display->page][display->column++] = byte;
		display->pixel_bytes++;
	} else {
		obey(display, byte);
	}
	display->expects_control = display->control & CONTINUED;
}

/* Returns the controller's status. */
static uint8_t transmit(struct display *display, uint8_t byte)
{
	if (display->addressing) {
		display->addressing = false;
		display->expects_control = true;
		display->selected = byte == 0x3c << 1 && display->health == DISPLAY_WORKING;
		return display->selected ? 0x18 : 0x20;
	}
	if (!display->selected || display->health != DISPLAY_WORKING)
		return 0x30;
	take(display, byte);
	return 0x28;
}

static avr_cycle_count_t finish(avr_t *avr, avr_cycle_count_t when, void *context)
{
	struct display *display = context;

	(void)when;
	if (avr->data[TWCR] & TWSTO) {
		avr->data[TWCR] &= (uint8_t)~TWSTO;
		return 0;
	}
	if (avr->data[TWCR] & TWSTA) {
		display->addressing = true;
		avr->data[TWSR] = 0x08;
	} else {
		avr->data[TWSR] = transmit(display, avr->data[TWDR]);
	}
	avr->data[TWCR] |= TWINT;
	return 0;
}

static void write_control(avr_t *avr, avr_io_addr_t address, uint8_t value, void *context)
{
	const struct display *display = context;
	uint64_t bit_cycles = 16 + 2U * avr->data[TWBR];

	avr->data[address] = value & (uint8_t)~TWINT;
	if (!(value & TWEN)) {
		avr_cycle_timer_cancel(avr, finish, context);
	} else if ((value & TWINT) && display->health != DISPLAY_STUCK) {
		assert_true(bit_cycles >= US(2.5));
		assert_int_equal(avr_cycle_timer_status(avr, finish, context), 0);
		avr_cycle_timer_register(avr, bit_cycles * (value & (TWSTA | TWSTO) ? 1 : 9), finish,
		                         context);
	}
}

void display_attach(struct display *display, struct chip *chip, enum display_health health)
{
	*display = (struct display){ .health = health };
	memset(display->memory, 0x5a, sizeof display->memory);
	chip_take_over(chip, TWCR, write_control, display);
	chip_take_over(chip, TWDR, NULL, NULL);
	chip_take_over(chip, TWSR, NULL, NULL);
}

/* On the usual module, with its pins at the top, both scans have to be reversed. */
static bool pixel(const struct display *display, int x, int y)
{
	int column = 2 + (display->mirrored ? x : 127 - x), line = display->flipped ? y : 63 - y;

	return display->lit && display->pump_on && (display->memory[line / 8][column] >> line % 8 & 1);
}

/* A cell is 6 by 8, with the gaps on the left and below. */
static bool cell_shows(const struct display *display, int row, int cell, const char *const *lines, int index)
{
	for (int y = 0; y <= GLYPH_HEIGHT; y++) {
		for (int x = 0; x <= GLYPH_WIDTH; x++) {
			bool inked = x && y < GLYPH_HEIGHT && lines[y][index * 6 + x - 1] == '#';

			if (pixel(display, cell * 6 + x, row * 8 + y) != inked)
				return false;
		}
	}
	return true;
}

static char read_cell(const struct display *display, int row, int cell)
{
	for (size_t strip = 0; strip < sizeof glyph_strips / sizeof *glyph_strips; strip++) {
		for (int i = 0; glyph_strips[strip].characters[i]; i++) {
			if (cell_shows(display, row, cell, glyph_strips[strip].lines, i))
				return glyph_strips[strip].characters[i];
		}
	}
	return '?';
}

void display_read(const struct display *display, int row, char text[22])
{
	int length = 0;

	for (int cell = 0; cell < 21; cell++) {
		text[cell] = read_cell(display, row, cell);
		if (text[cell] != ' ')
			length = cell + 1;
	}
	text[length] = '\0';
}

void display_print(const struct display *display)
{
	for (int y = 0; y < 64; y++) {
		for (int x = 0; x < 128; x++)
			print_message("%c", pixel(display, x, y) ? '#' : ' ');
		print_message("\n");
	}
}
