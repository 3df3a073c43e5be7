#include "probe/simulator_teensy.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/macros.h"
#include "base/units.h"
#include "probe/version.h"

/* Deliberately shares no constant or parser with the host's side, so that a mistake in one shows in tests. */
enum {
	TICKS_PER_US = 16,
	PATIENCE_US = 3000000,
	REARM_US = 80000,
	LOOP_US = 1003, /* a sleep of 1 ms and a little work */
	DISPLAY_PERIOD_US = 500000,
	DISPLAY_TRANSFER_US = 25000, /* 1 KiB over I2C at 400 kHz */
	PING_COUNT = 50,
	PING_PAUSE_US = 20000,
	PING_PATIENCE_US = 100000,
	CALIBRATION_MARGIN_US = 250,
	CALIBRATION_DEFAULT_US = 500,
	LOWEST_MS = 2,
	HIGHEST_MS = 100,
	SYNC_HOLD_US = 12,
	FIRST_SYNC_TAG = 0x80,
};

static bool since(const struct teensy *teensy, int major, int minor)
{
	return teensy->firmware >= FIRMWARE(major, minor);
}

void teensy_say(struct teensy *teensy, const char *format, ...)
{
	char line[160];
	va_list arguments;

	va_start(arguments, format);
	int length = vsnprintf(line, sizeof(line) - 2, format, arguments);
	va_end(arguments);
	assert(length >= 0 && (size_t)length < sizeof(line) - 2);
	line[length++] = '\r';
	line[length++] = '\n';
	wire_send(teensy->to_host, (const uint8_t *)line, (size_t)length, teensy->now_us);
}

uint64_t teensy_stamp(const struct teensy *teensy, int64_t time_us)
{
	return (uint64_t)((double)(time_us - teensy->boot_us) * teensy->rate * TICKS_PER_US);
}

static double elapsed_us(const struct teensy *teensy, int64_t start_us)
{
	return round((double)(teensy->now_us - start_us) * teensy->rate);
}

void teensy_series_add(struct teensy_series *series, double value)
{
	series->min = series->count > 0 ? fmin(series->min, value) : value;
	series->max = series->count > 0 ? fmax(series->max, value) : value;
	series->sum += value;
	series->last = value;
	series->count++;
}

void teensy_enter(struct teensy *teensy, enum teensy_phase phase, int64_t duration_us)
{
	teensy->phase = phase;
	teensy->phase_end_us = teensy->now_us + duration_us;
}

/* How much of a display transfer is left at `time_us`; 0 outside one. */
static int64_t display_busy_us(const struct teensy *teensy, int64_t time_us)
{
	if (!since(teensy, 1, 2) || since(teensy, 2, 0) || teensy->test_mode)
		return 0;

	int64_t left_us = DISPLAY_PERIOD_US - (time_us - teensy->boot_us) % DISPLAY_PERIOD_US;

	return left_us <= DISPLAY_TRANSFER_US ? left_us : 0;
}

/* The main loop's first turn from `time_us` on. That of 2.0 never sleeps. */
static int64_t next_turn_us(const struct teensy *teensy, int64_t time_us)
{
	if (since(teensy, 2, 0))
		return time_us;
	time_us += display_busy_us(teensy, time_us);
	return time_us + (LOOP_US - (time_us - teensy->boot_us) % LOOP_US) % LOOP_US;
}

static void say_banner(struct teensy *teensy)
{
	teensy_say(teensy, "LATENCY_TESTER v%d.%d", teensy->firmware / 100, teensy->firmware % 100);
}

static void say_boot_lines(struct teensy *teensy)
{
	teensy->boot_lines_held = false;
	say_banner(teensy);
	teensy_say(teensy, "READY");
	teensy_say(teensy, "OLED_OK:0x3C");
}

void teensy_become_idle(struct teensy *teensy)
{
	teensy->phase = TEENSY_IDLE;
	for (size_t i = 0; i < ARRAY_LEN(teensy->buttons_held); i++) {
		if (teensy->buttons_held[i])
			teensy_say(teensy, "BTN%zu:PRESS", i + 1);
		teensy->buttons_held[i] = false;
	}
}

void teensy_end_touch(struct teensy *teensy)
{
	if (since(teensy, 1, 3)) {
		teensy->rearming = true;
		teensy_say(teensy, "REARM");
	}
	teensy_become_idle(teensy);
}

static void report_latency(struct teensy *teensy)
{
	struct teensy_series *series = &teensy->latencies_ms;
	double ms = (elapsed_us(teensy, teensy->touch_us) - teensy->calibration_us) / US_PER_MS;

	if (since(teensy, 1, 3) && (ms < LOWEST_MS || ms > HIGHEST_MS)) {
		teensy_say(teensy, "DROP:OUT_OF_RANGE:%.3f", ms);
		return;
	}
	teensy_series_add(series, ms);
	teensy_say(teensy, "LAT:%.3f,min:%.3f,max:%.3f,avg:%.3f,n:%d", ms, series->min, series->max,
	           series->sum / series->count, series->count);
}

static void read_verdict(struct teensy *teensy, uint8_t byte)
{
	if (byte == 'H' && !teensy->stamps) {
		report_latency(teensy);
		teensy_end_touch(teensy);
	} else if (byte == 'X' && since(teensy, 1, 3)) {
		teensy_say(teensy, "ABORT:NO_CLICK");
		teensy_end_touch(teensy);
	}
}

static void read_figure(struct teensy *teensy, uint8_t byte)
{
	if (byte != '\n') {
		if (teensy->figure_length < sizeof(teensy->figure) - 1)
			teensy->figure[teensy->figure_length++] = (char)byte;
		return;
	}
	teensy->figure[teensy->figure_length] = '\0';
	teensy->figure_length = 0;
	teensy->in_figure = false;
	if (teensy->phase == TEENSY_PENDING) {
		teensy_series_add(&teensy->latencies_ms, us_to_ms(strtoll(teensy->figure, NULL, 10)));
		teensy_end_touch(teensy);
	}
}

static void end_calibration(struct teensy *teensy)
{
	const struct teensy_series *trips = &teensy->round_trips_us;

	if (trips->count > 0) {
		int mean_us = (int)(trips->sum / trips->count);

		teensy->calibration_us = mean_us / 2 + CALIBRATION_MARGIN_US;
		teensy_say(teensy, "CALIB_OK:%d,samples:%d,min_us:%.0f,max_us:%.0f,avg_rt:%d",
		           teensy->calibration_us, trips->count, trips->min, trips->max, mean_us);
	} else {
		teensy->calibration_us = CALIBRATION_DEFAULT_US;
		teensy_say(teensy, "CALIB_FAIL:DEFAULT");
	}
	teensy_become_idle(teensy);
}

static void end_ping(struct teensy *teensy)
{
	if (++teensy->pings < PING_COUNT)
		teensy_enter(teensy, TEENSY_PAUSING, PING_PAUSE_US);
	else
		end_calibration(teensy);
}

static void await_host(struct teensy *teensy)
{
	teensy_say(teensy, "AWAIT");
	teensy_enter(teensy, TEENSY_AWAITING, PATIENCE_US);
}

static void start_pings(struct teensy *teensy)
{
	teensy->pings = 0;
	teensy->round_trips_us = (struct teensy_series){ 0 };
	teensy_say(teensy, "PC_SYNCED");
	teensy_enter(teensy, TEENSY_PAUSING, PING_PAUSE_US);
}

static void start_calibration(struct teensy *teensy)
{
	teensy_say(teensy, "CALIBRATING...");
	teensy_say(teensy, "Timing the serial link.");
	teensy_say(teensy, "Send R to begin, then echo each P.");
	teensy_enter(teensy, TEENSY_AWAITING, PATIENCE_US);
}

static void reset_statistics(struct teensy *teensy)
{
	teensy->latencies_ms = (struct teensy_series){ 0 };
	teensy_say(teensy, "RESET");
}

static void say_statistics(struct teensy *teensy)
{
	const struct teensy_series *series = &teensy->latencies_ms;

	if (series->count == 0)
		teensy_say(teensy, "STATS:NO_DATA");
	else
		teensy_say(teensy, "STATS:samples:%d,min:%.3f,max:%.3f,avg:%.3f,last:%.3f,calib:%d",
		           series->count, series->min, series->max, series->sum / series->count, series->last,
		           teensy->calibration_us);
}

static void enter_test_mode(struct teensy *teensy)
{
	teensy->test_mode = true;
	teensy->rearming = teensy->now_us < teensy->lift_us + REARM_US;
	teensy_say(teensy, "TESTMODE:ON");
	teensy_say(teensy, "%s", teensy->rearming ? "REARM" : "ARMED");
}

static void leave_test_mode(struct teensy *teensy)
{
	teensy->test_mode = false;
	teensy_say(teensy, "TESTMODE:OFF");
}

static void start_stamps(struct teensy *teensy)
{
	teensy->stamps = true;
	teensy_say(teensy, "STAMPS:ON");
}

static void stop_stamps(struct teensy *teensy)
{
	teensy->stamps = false;
	teensy_say(teensy, "STAMPS:OFF");
}

static const struct {
	uint8_t byte;
	int firmware;
	void (*run)(struct teensy *teensy);
} commands[] = {
	{ 'V', FIRMWARE(1, 0), say_banner },      { 'R', FIRMWARE(1, 0), reset_statistics },
	{ 'S', FIRMWARE(1, 0), say_statistics },  { 'C', FIRMWARE(1, 0), start_calibration },
	{ 'T', FIRMWARE(1, 3), enter_test_mode }, { 'E', FIRMWARE(1, 3), leave_test_mode },
	{ 'U', FIRMWARE(2, 0), start_stamps },    { 'u', FIRMWARE(2, 0), stop_stamps },
};

static void read_command(struct teensy *teensy, uint8_t byte)
{
	for (size_t i = 0; i < ARRAY_LEN(commands); i++)
		if (commands[i].byte == byte && teensy->firmware >= commands[i].firmware)
			commands[i].run(teensy);
	teensy_light_command(teensy, byte);
}

static void answer_sync(struct teensy *teensy, uint8_t tag)
{
	uint64_t received = teensy_stamp(teensy, teensy->now_us);

	teensy->now_us += SYNC_HOLD_US;
	teensy_say(teensy, "SYNC:%02x,%012" PRIx64 ",%04" PRIx64, tag, received,
	           teensy_stamp(teensy, teensy->now_us) - received);
}

static void read_in_phase(struct teensy *teensy, uint8_t byte)
{
	switch (teensy->phase) {
	case TEENSY_IDLE:
		read_command(teensy, byte);
		break;
	case TEENSY_PENDING:
		read_verdict(teensy, byte);
		break;
	case TEENSY_AWAITING:
		if (byte == 'R')
			start_pings(teensy);
		else
			await_host(teensy);
		break;
	case TEENSY_PINGING:
		/* Any byte will do, which is why a newline after the echo spoils the offset. */
		teensy_series_add(&teensy->round_trips_us, elapsed_us(teensy, teensy->ping_us));
		end_ping(teensy);
		break;
	case TEENSY_TOUCHED:
	case TEENSY_SKIPPING:
	case TEENSY_PAUSING:
	case TEENSY_WATCHING:
	case TEENSY_GAUGING:
	case TEENSY_STUDYING:
		assert(!"it reads nothing in these phases");
	}
}

/* Its own time may be a little ahead, by the work it has just done. */
static void catch_up(struct teensy *teensy, int64_t now_us)
{
	teensy->now_us = MAX(teensy->now_us, now_us);
}

void teensy_boot(struct teensy *teensy, bool heard, int64_t now_us)
{
	*teensy = (struct teensy){
		.firmware = teensy->firmware,
		.rate = teensy->rate,
		.to_host = teensy->to_host,
		.random = teensy->random,
		.scene = teensy->scene,
		.boot_us = now_us,
		.now_us = now_us,
		.lift_us = now_us - REARM_US,
		.calibration_us = CALIBRATION_DEFAULT_US,
	};
	if (since(teensy, 2, 0))
		teensy->boot_lines_held = true;
	else if (heard)
		say_boot_lines(teensy);
}

int64_t teensy_read_time_us(const struct teensy *teensy, int64_t arrival_us)
{
	bool listens = teensy->phase == TEENSY_IDLE || teensy->phase == TEENSY_PENDING ||
	               teensy->phase == TEENSY_AWAITING || teensy->phase == TEENSY_PINGING;

	if (arrival_us == INT64_MAX || !listens)
		return INT64_MAX;

	int64_t time_us = MAX(arrival_us, teensy->now_us);

	return teensy->phase == TEENSY_IDLE ? next_turn_us(teensy, time_us) : time_us;
}

void teensy_read(struct teensy *teensy, uint8_t byte, int64_t now_us)
{
	catch_up(teensy, now_us);
	if (teensy->boot_lines_held)
		say_boot_lines(teensy);

	if (teensy->stamps && byte >= FIRST_SYNC_TAG)
		answer_sync(teensy, byte);
	else if (teensy->in_figure)
		read_figure(teensy, byte);
	else if (teensy->stamps && byte == '=')
		teensy->in_figure = true;
	else
		read_in_phase(teensy, byte);
}

int64_t teensy_timer_us(const struct teensy *teensy)
{
	if (teensy->phase == TEENSY_WATCHING)
		return teensy_light_watch_end_us(teensy);
	if (teensy->phase != TEENSY_IDLE)
		return teensy->phase_end_us;
	if (teensy->rearming)
		return next_turn_us(teensy, MAX(teensy->now_us, teensy->lift_us + REARM_US));
	return INT64_MAX;
}

static void announce_touch(struct teensy *teensy)
{
	if (teensy->stamps)
		teensy_say(teensy, "TRIG:%012" PRIx64, teensy_stamp(teensy, teensy->touch_us));
	else
		teensy_say(teensy, "TRIG");
	teensy_enter(teensy, TEENSY_PENDING, PATIENCE_US);
}

void teensy_expire(struct teensy *teensy, int64_t now_us)
{
	catch_up(teensy, now_us);
	switch (teensy->phase) {
	case TEENSY_IDLE:
		teensy->rearming = false;
		teensy_say(teensy, "ARMED");
		break;
	case TEENSY_TOUCHED:
		if (teensy->light.mode == TEENSY_LIGHT_OFF)
			announce_touch(teensy);
		else
			teensy_light_touch(teensy);
		break;
	case TEENSY_WATCHING:
	case TEENSY_GAUGING:
	case TEENSY_STUDYING:
		teensy_light_expire(teensy);
		break;
	case TEENSY_SKIPPING:
		teensy_say(teensy, "SKIP:OLED_REFRESH");
		teensy_end_touch(teensy);
		break;
	case TEENSY_PENDING:
		teensy_say(teensy, "TIMEOUT:NO_RESPONSE");
		teensy_end_touch(teensy);
		break;
	case TEENSY_AWAITING:
		await_host(teensy);
		break;
	case TEENSY_PAUSING:
		teensy->ping_us = teensy->now_us;
		teensy_say(teensy, "P");
		teensy_enter(teensy, TEENSY_PINGING, PING_PATIENCE_US);
		break;
	case TEENSY_PINGING:
		end_ping(teensy);
		break;
	}
}

void teensy_touch(struct teensy *teensy, int64_t hold_us, int64_t now_us)
{
	bool has_edge = now_us >= teensy->lift_us;

	catch_up(teensy, now_us);
	teensy->lift_us = MAX(teensy->lift_us, now_us + hold_us);
	if (!has_edge || teensy->phase != TEENSY_IDLE || teensy->rearming || teensy->boot_lines_held)
		return;
	teensy->touch_us = now_us;
	teensy->phase = display_busy_us(teensy, now_us) > 0 ? TEENSY_SKIPPING : TEENSY_TOUCHED;
	teensy->phase_end_us = next_turn_us(teensy, teensy->now_us);
}

void teensy_press_button(struct teensy *teensy, int button, int64_t now_us)
{
	assert(button == 1 || button == 2);
	catch_up(teensy, now_us);
	if (!since(teensy, 1, 4) || teensy->boot_lines_held)
		return;
	teensy->buttons_held[button - 1] = true;
	if (teensy->phase == TEENSY_IDLE)
		teensy_become_idle(teensy);
}
