#include "light.h"

#include <avr/io.h>

enum {
	MEAN_READINGS = 16
};

void light_init(void)
{
	DIDR0 = _BV(ADC0D);
	ADMUX = _BV(REFS0);
	ADCSRB = _BV(ADHSM);
	/* The first conversion takes twice as long, so it is spent here. */
	ADCSRA = _BV(ADEN) | _BV(ADSC) | _BV(ADPS2);
}

void light_start(void)
{
	ADCSRA |= _BV(ADSC);
}

bool light_result(uint16_t *level)
{
	if (ADCSRA & _BV(ADSC))
		return false;
	*level = ADC;
	return true;
}

uint16_t light_mean(void)
{
	uint16_t sum = 0, level;

	for (uint8_t i = 0; i < (uint8_t)MEAN_READINGS; i++) {
		light_start();
		while (!light_result(&level))
			continue;
		sum += level;
	}
	return (sum + MEAN_READINGS / 2) / MEAN_READINGS;
}
