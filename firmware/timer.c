#include "timer.h"

enum {
	TICKS_PER_US = F_CPU / 1000000,
	TIMER0_STEPS_PER_MS = F_CPU / 64 / 1000,
};

volatile uint32_t timer_wraps;

void timer_init(void)
{
	TCCR1A = 0;
	TCCR1B = _BV(CS10);
	TCCR0A = _BV(WGM01);
	TCCR0B = _BV(CS01) | _BV(CS00);
	OCR0A = TIMER0_STEPS_PER_MS - 1;
}

bool timer_poll(void)
{
	if (TIFR1 & _BV(TOV1)) {
		uint32_t wraps = timer_wraps + 1;

		cli();
		timer_wraps = wraps;
		TIFR1 = _BV(TOV1);
		sei();
	}
	if (!(TIFR0 & _BV(OCF0A)))
		return false;
	TIFR0 = _BV(OCF0A);
	return true;
}

/* A handler's reading of TCNT1 would replace the high byte that the hardware latches for ours. */
struct stamp timer_now(void)
{
	cli();
	struct stamp now = timer_capture();
	sei();
	return now;
}

uint16_t timer_ticks_since(const struct stamp *start)
{
	struct stamp now = timer_now();
	uint8_t whole_wraps = (uint8_t)(now.wraps - start->wraps - (now.ticks < start->ticks));

	return whole_wraps ? UINT16_MAX : now.ticks - start->ticks;
}

uint32_t timer_ticks_between(struct stamp start, struct stamp end)
{
	return ((end.wraps - start.wraps) << 16) + end.ticks - start.ticks;
}

int32_t timer_ticks_to_us(uint32_t ticks)
{
	return (int32_t)((ticks + TICKS_PER_US / 2) / TICKS_PER_US);
}

int32_t timer_us_between(struct stamp start, struct stamp end)
{
	return timer_ticks_to_us(timer_ticks_between(start, end));
}
