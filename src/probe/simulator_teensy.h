/* The firmware inside the simulator. All times are the host's; only what it prints is on its own clock. */
#pragma once

#include <stdbool.h>

#include "base/macros.h"
#include "probe/simulator_light.h"
#include "probe/simulator_wire.h"

enum teensy_phase {
	TEENSY_IDLE,
	TEENSY_TOUCHED,  /* the interrupt has fired, and the main loop has yet to notice */
	TEENSY_SKIPPING, /* likewise, but during a display transfer */
	TEENSY_PENDING,
	TEENSY_AWAITING, /* calibration: the host's R */
	TEENSY_PAUSING,  /* calibration: before a ping */
	TEENSY_PINGING,  /* calibration: the echo */
	TEENSY_WATCHING, /* from a touch to its light */
	TEENSY_GAUGING,  /* the flicker */
	TEENSY_STUDYING, /* the resting scene, before it learns a flash */
};

struct teensy_series {
	int count;
	double sum, min, max, last;
};

struct teensy {
	int firmware;
	double rate; /* of its clock against the host's */
	struct wire *to_host;
	struct random random;
	const struct scene *scene;
	int64_t boot_us, now_us;
	enum teensy_phase phase;
	int64_t phase_end_us;
	int64_t touch_us, lift_us, ping_us;
	bool boot_lines_held, test_mode, stamps, rearming;
	bool buttons_held[2];
	int calibration_us, pings;
	struct teensy_series latencies_ms, round_trips_us, lights_ms;
	struct teensy_light light;
	bool in_figure; /* between = and the newline */
	char figure[12];
	size_t figure_length;
};

/* Forgets all but the first five members. With `heard` false, nobody was listening to the boot lines. */
void teensy_boot(struct teensy *teensy, bool heard, int64_t now_us);

/* When it would read a byte that arrives at `arrival_us`; INT64_MAX if not before its next timer. */
int64_t teensy_read_time_us(const struct teensy *teensy, int64_t arrival_us);
void teensy_read(struct teensy *teensy, uint8_t byte, int64_t now_us);

/* Call teensy_expire() at exactly teensy_timer_us(); INT64_MAX means never. */
int64_t teensy_timer_us(const struct teensy *teensy);
void teensy_expire(struct teensy *teensy, int64_t now_us);

void teensy_touch(struct teensy *teensy, int64_t hold_us, int64_t now_us);
void teensy_press_button(struct teensy *teensy, int button, int64_t now_us);

/* For the firmware's other parts. */
PRINTF_LIKE(2) void teensy_say(struct teensy *teensy, const char *format, ...);
uint64_t teensy_stamp(const struct teensy *teensy, int64_t time_us);
void teensy_series_add(struct teensy_series *series, double value);
void teensy_enter(struct teensy *teensy, enum teensy_phase phase, int64_t duration_us);
void teensy_become_idle(struct teensy *teensy);
void teensy_end_touch(struct teensy *teensy);
