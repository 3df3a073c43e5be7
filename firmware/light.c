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

static bool is_converting(void)
{
	return ADCSRA & _BV(ADSC);
}

static void await_conversion(void)
{
	while (is_converting())
		continue;
}

static void convert(void)
{
	ADCSRA |= _BV(ADSC);
}

void light_stream_start(struct light_stream *stream)
{
	await_conversion();
	convert();
	stream->started_at = timer_now();
}

bool light_stream_poll(struct light_stream *stream)
{
	if (is_converting())
		return false;
	stream->level = ADC;
	convert();

	struct stamp now = timer_now();

	stream->gap_ticks = stream->started_at.ticks - stream->sampled_at.ticks;
	stream->sampled_at = stream->started_at;
	stream->started_at = now;
	return true;
}

uint16_t light_read(void)
{
	await_conversion();
	convert();
	await_conversion();
	return ADC;
}

uint16_t light_mean(void)
{
	uint16_t sum = 0;

	for (uint8_t i = 0; i < (uint8_t)MEAN_READINGS; i++)
		sum += light_read();
	return (sum + MEAN_READINGS / 2) / MEAN_READINGS;
}
