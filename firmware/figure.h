/* Reads the host's "=US\n", a byte at a time. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct figure {
	bool open, negative;
	uint8_t digits;
	int32_t us;
};

/* True when `us` is complete. A byte that does not belong spoils the figure. */
bool figure_read(struct figure *figure, uint8_t byte);
