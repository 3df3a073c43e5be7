#include "measurement.h"

#include "board.h"

enum {
	HOST_WAIT_MS = 3000,
	LIGHT_WAIT_MS = 400
};

static const int32_t click_least_us = 2000, click_most_us = 100000;
static const int32_t light_least_us = 500, light_most_us = 350000;

/* The first tick may come at once, hence one more. */
static void await(struct measurement *measurement, enum measurement_stage stage, uint16_t ms)
{
	measurement->stage = stage;
	measurement->left_ms = ms + 1;
	board_set_led(true);
}

void measurement_abandon(struct measurement *measurement)
{
	measurement->stage = MEASUREMENT_IDLE;
	board_set_led(false);
}

static void finish(struct measurement *measurement)
{
	measurement_abandon(measurement);
	line_say(measurement->line, PSTR("REARM"));
}

static void fail(struct measurement *measurement, const char *text)
{
	line_say(measurement->line, text);
	finish(measurement);
}

static void drop(struct measurement *measurement, const char *label, int32_t us)
{
	line_ms(measurement->line, label, us);
	line_end(measurement->line);
	finish(measurement);
}

/* Ends the line of a sample. */
static void sum_up(struct measurement *measurement, const struct statistics *statistics)
{
	struct line *line = measurement->line;

	line_ms(line, PSTR(",min:"), statistics->min_us);
	line_ms(line, PSTR(",max:"), statistics->max_us);
	line_ms(line, PSTR(",avg:"), statistics->mean_us);
	line_number(line, PSTR(",n:"), statistics->count);
	line_end(line);
	finish(measurement);
}

void measurement_start(struct measurement *measurement, const struct stamp *touched_at)
{
	measurement->touched_at = *touched_at;
	if (!measurement->to_light) {
		line_text(measurement->line, PSTR("TRIG"));
		if (measurement->stamps)
			line_stamp(measurement->line, PSTR(":"), touched_at);
		line_end(measurement->line);
		await(measurement, MEASUREMENT_AWAITING_HOST, HOST_WAIT_MS);
	} else if (photon_is_calibrated(&measurement->photon)) {
		photon_start(&measurement->photon);
		await(measurement, MEASUREMENT_AWAITING_LIGHT, LIGHT_WAIT_MS);
	} else {
		fail(measurement, PSTR("OPT_ERR:NO_CAL"));
	}
}

static void take_light(struct measurement *measurement)
{
	int32_t us = timer_us_between(measurement->touched_at, measurement->photon.sampled_at);

	if (us < light_least_us || us > light_most_us) {
		drop(measurement, PSTR("OPT_DROP:OUT_OF_RANGE:"), us);
		return;
	}
	statistics_add(&measurement->lights, us);
	line_ms(measurement->line, PSTR("OPT:"), us);
	line_number(measurement->line, PSTR(",raw:"), measurement->photon.level);
	sum_up(measurement, &measurement->lights);
}

void measurement_poll(struct measurement *measurement)
{
	if (measurement->stage != MEASUREMENT_AWAITING_LIGHT)
		return;
	switch (photon_poll(&measurement->photon)) {
	case PHOTON_WAITING:
		break;
	case PHOTON_NOT_DARK:
		fail(measurement, PSTR("OPT_ERR:NOT_DARK"));
		break;
	case PHOTON_CROSSED:
		take_light(measurement);
		break;
	}
}

void measurement_tick(struct measurement *measurement)
{
	if (measurement->stage == MEASUREMENT_IDLE || --measurement->left_ms)
		return;
	if (measurement->stage == MEASUREMENT_AWAITING_HOST)
		fail(measurement, PSTR("TIMEOUT:NO_REPLY"));
	else
		fail(measurement, PSTR("OPT_TIMEOUT"));
}

void measurement_stop_clock(struct measurement *measurement, int32_t offset_us)
{
	if (measurement->stage != MEASUREMENT_AWAITING_HOST || measurement->stamps)
		return;

	int32_t us = timer_us_between(measurement->touched_at, timer_now()) - offset_us;

	if (us < click_least_us || us > click_most_us) {
		drop(measurement, PSTR("DROP:OUT_OF_RANGE:"), us);
		return;
	}
	statistics_add(&measurement->clicks, us);
	line_ms(measurement->line, PSTR("LAT:"), us);
	sum_up(measurement, &measurement->clicks);
}

void measurement_accept(struct measurement *measurement, int32_t us)
{
	if (measurement->stage != MEASUREMENT_AWAITING_HOST)
		return;
	statistics_add(&measurement->clicks, us);
	finish(measurement);
}

void measurement_abort(struct measurement *measurement)
{
	if (measurement->stage == MEASUREMENT_AWAITING_HOST)
		fail(measurement, PSTR("ABORT:NO_CLICK"));
}

const struct statistics *measurement_statistics(const struct measurement *measurement)
{
	return measurement->to_light ? &measurement->lights : &measurement->clicks;
}
