#include "digits.h"

static const uint32_t powers[DIGITS_PLACES] = {
	1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000, 1000000000,
};

char digits_take(uint32_t *rest, uint8_t place)
{
	uint32_t power = powers[place], left = *rest;
	char digit = '0';

	for (; left >= power; left -= power)
		digit++;
	*rest = left;
	return digit;
}
