#include "oled.h"

#include <avr/io.h>
#include <avr/pgmspace.h>
#include <util/twi.h>

enum {
	ADDRESS = 0x3c,
	POWER_UP_MS = 100,
	FRAME_MS = 500,
	RETRY_MS = 1000,
	STALL_MS = 5,
	/* The controller has 132 columns, and the glass shows the middle 128. */
	FIRST_COLUMN = 2,
};

/* The byte that says what follows it. */
enum control {
	COMMANDS = 0x00,
	PIXELS = 0x40,
	ONE_COMMAND = 0x80
};

/* A frame's transfers. The display is lit last, when its memory no longer holds noise. */
enum transfer {
	SET_UP,
	FIRST_ROW,
	LIGHT_UP = FIRST_ROW + SCREEN_ROWS,
	FRAME_END
};

/* clang-format off */
static const uint8_t set_up[] PROGMEM = {
	COMMANDS,
	0xae,       /* dark */
	0xd5, 0x80, /* clock */
	0xa8, 0x3f, /* 64 lines, */
	0xd3, 0x00, /* with no offset, */
	0x40,       /* from line 0 */
	0xad, 0x8b, /* charge pump on */
	0xa1, 0xc8, /* the pins are at the top */
	0xda, 0x12, /* lines wired alternately */
	0x81, 0x80, /* contrast */
	0xd9, 0x22, /* precharge */
	0xdb, 0x35, /* deselect level */
	0xa4, 0xa6, /* show the memory, and not inverted */
};
/* clang-format on */

static const uint8_t light_up[] PROGMEM = { COMMANDS, 0xaf };

/* The row's number is added to the second byte. */
static const uint8_t row_header[] PROGMEM = { ONE_COMMAND, 0xb0, ONE_COMMAND, FIRST_COLUMN,
	                                      ONE_COMMAND, 0x10, PIXELS };

void oled_init(struct oled *oled)
{
	/* Without a display, nothing else would pull the lines up. */
	PORTD |= _BV(PD0) | _BV(PD1);
	TWSR = 0;
	TWBR = (F_CPU / 400000 - 16) / 2;
	oled->rest_ms = POWER_UP_MS;
}

static void command_bus(struct oled *oled, enum oled_stage stage, uint8_t bits)
{
	TWCR = _BV(TWINT) | _BV(TWEN) | bits;
	oled->stage = stage;
	oled->stalled_ms = 0;
}

static void rest(struct oled *oled, uint16_t ms)
{
	oled->stage = OLED_RESTING;
	oled->rest_ms = ms;
}

/* Turning the bus controller off releases both lines, whatever it was doing. */
static void give_up(struct oled *oled)
{
	TWCR = _BV(TWINT);
	oled->presence = OLED_MISSING;
	rest(oled, RETRY_MS);
}

static void start_transfer(struct oled *oled, uint8_t transfer)
{
	oled->transfer = transfer;
	oled->sent = 0;
	command_bus(oled, OLED_STARTING, _BV(TWSTA));
}

static uint8_t transfer_size(const struct oled *oled)
{
	if (oled->transfer == SET_UP)
		return sizeof set_up;
	return oled->transfer == LIGHT_UP ? sizeof light_up : sizeof row_header + SCREEN_COLUMNS;
}

static uint8_t next_byte(struct oled *oled)
{
	uint8_t index = oled->sent++, row = (uint8_t)(oled->transfer - FIRST_ROW);

	if (oled->transfer == SET_UP)
		return pgm_read_byte(&set_up[index]);
	if (oled->transfer == LIGHT_UP)
		return pgm_read_byte(&light_up[index]);
	if (index >= sizeof row_header)
		return screen_next_column(&oled->screen);
	if (index != 1)
		return pgm_read_byte(&row_header[index]);
	screen_start_row(&oled->screen, row);
	return pgm_read_byte(&row_header[index]) | row;
}

static void continue_transfer(struct oled *oled)
{
	uint8_t status = TW_STATUS;

	if (oled->stage == OLED_STARTING && status == TW_START) {
		TWDR = ADDRESS << 1 | TW_WRITE;
		command_bus(oled, OLED_ADDRESSING, 0);
	} else if (status != (oled->stage == OLED_ADDRESSING ? TW_MT_SLA_ACK : TW_MT_DATA_ACK)) {
		give_up(oled);
	} else if (oled->sent < transfer_size(oled)) {
		TWDR = next_byte(oled);
		command_bus(oled, OLED_WRITING, 0);
	} else {
		oled->presence = OLED_FOUND;
		command_bus(oled, OLED_STOPPING, _BV(TWSTO));
	}
}

void oled_poll(struct oled *oled)
{
	if (oled->stage == OLED_RESTING)
		return;
	if (oled->stage != OLED_STOPPING) {
		if (TWCR & _BV(TWINT))
			continue_transfer(oled);
	} else if (!(TWCR & _BV(TWSTO))) {
		if (oled->transfer + 1 < FRAME_END)
			start_transfer(oled, (uint8_t)(oled->transfer + 1));
		else
			rest(oled, FRAME_MS);
	}
}

bool oled_tick(struct oled *oled)
{
	if (oled->stage == OLED_RESTING)
		return !--oled->rest_ms;
	if (++oled->stalled_ms > STALL_MS)
		give_up(oled);
	return false;
}

void oled_draw(struct oled *oled, bool changed)
{
	if (oled->presence != OLED_FOUND)
		start_transfer(oled, SET_UP);
	else if (changed)
		start_transfer(oled, FIRST_ROW);
	else
		rest(oled, FRAME_MS);
}
