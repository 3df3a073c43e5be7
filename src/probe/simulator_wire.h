/* One direction of the simulated USB link: every transfer is delayed, and none overtakes another. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/random.h"

#define WIRE_CAPACITY 4096

/* Set the first three members, and zero the rest. */
struct wire {
	int64_t fastest_us;
	int64_t jitter_us; /* the mean of an exponential delay on top */
	struct random random;
	size_t first, count;
	uint8_t bytes[WIRE_CAPACITY];
	int64_t arrivals_us[WIRE_CAPACITY];
};

/* A transfer that does not fit is lost whole, as on a port that nobody reads. */
void wire_send(struct wire *wire, const uint8_t *bytes, size_t size, int64_t now_us);

/* When the next byte arrives; INT64_MAX if there is none. */
int64_t wire_arrival_us(const struct wire *wire);

/* The next byte, which must exist. */
uint8_t wire_take(struct wire *wire);
