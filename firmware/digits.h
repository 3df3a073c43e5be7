/* Decimal digits by subtraction. The processor takes 40 us over one 32-bit division. */
#pragma once

#include <stdint.h>

enum {
	DIGITS_PLACES = 10
};

/* Takes the digit for 10 to the `place` out of `rest`. Go from the highest place down. */
char digits_take(uint32_t *rest, uint8_t place);

static inline uint32_t digits_magnitude(int32_t value)
{
	return value < 0 ? -(uint32_t)value : (uint32_t)value;
}
