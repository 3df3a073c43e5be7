#include "calibration.h"

enum {
	PINGS = 50,
	LEAST_ECHOES = 10,
	HOST_WAIT_MS = 3000,
	PAUSE_MS = 20,
	ECHO_WAIT_MS = 100,
	HOST_ALLOWANCE_US = 250,
};

static void enter(struct calibration *calibration, enum calibration_stage stage, uint16_t ms)
{
	calibration->stage = stage;
	calibration->left_ms = ms;
}

void calibration_start(struct calibration *calibration, struct line *line)
{
	line_say(line, PSTR("CALIBRATING..."));
	line_say(line, PSTR("Keep the tip off the tape."));
	line_say(line, PSTR("Send R, then echo each P."));
	calibration->pings = 0;
	calibration->round_trips = (struct statistics){ 0 };
	enter(calibration, CALIBRATION_AWAITING_HOST, HOST_WAIT_MS);
}

static void remind(struct calibration *calibration, struct line *line)
{
	line_say(line, PSTR("AWAIT"));
	enter(calibration, CALIBRATION_AWAITING_HOST, HOST_WAIT_MS);
}

static void finish(struct calibration *calibration, struct line *line)
{
	const struct statistics *trips = &calibration->round_trips;

	calibration->stage = CALIBRATION_OFF;
	if (trips->count < LEAST_ECHOES) {
		calibration->offset_us = CALIBRATION_DEFAULT_US;
		line_say(line, PSTR("CALIB_FAIL:DEFAULT"));
		return;
	}
	calibration->offset_us = trips->mean_us / 2 + HOST_ALLOWANCE_US;
	line_number(line, PSTR("CALIB_OK:"), calibration->offset_us);
	line_number(line, PSTR(",samples:"), trips->count);
	line_number(line, PSTR(",min_us:"), trips->min_us);
	line_number(line, PSTR(",max_us:"), trips->max_us);
	line_number(line, PSTR(",avg_rt:"), trips->mean_us);
	line_end(line);
}

static void ping(struct calibration *calibration, struct line *line)
{
	line_say(line, PSTR("P"));
	calibration->pinged_at = timer_now();
	cdc_flush(line->cdc);
	calibration->pings++;
	enter(calibration, CALIBRATION_AWAITING_ECHO, ECHO_WAIT_MS);
}

void calibration_receive(struct calibration *calibration, struct line *line, uint8_t byte)
{
	if (calibration->stage == CALIBRATION_AWAITING_ECHO && byte == 'P') {
		statistics_add(&calibration->round_trips,
		               timer_us_between(calibration->pinged_at, timer_now()));
		enter(calibration, CALIBRATION_PAUSING, PAUSE_MS);
	} else if (calibration->stage == CALIBRATION_AWAITING_HOST && byte == 'R') {
		line_say(line, PSTR("PC_SYNCED"));
		enter(calibration, CALIBRATION_PAUSING, PAUSE_MS);
	} else if (calibration->stage == CALIBRATION_AWAITING_HOST) {
		remind(calibration, line);
	}
}

void calibration_tick(struct calibration *calibration, struct line *line)
{
	if (--calibration->left_ms)
		return;
	if (calibration->stage == CALIBRATION_AWAITING_HOST)
		remind(calibration, line);
	else if (calibration->pings < PINGS)
		ping(calibration, line);
	else
		finish(calibration, line);
}
