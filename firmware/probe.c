#include "probe.h"

/* The first tick may come at once, so 80 ms take one more. */
enum {
	ARMING_TICKS = 80 + 1
};

static volatile struct stamp touched_at;

ISR(INT2_vect)
{
	struct stamp now = timer_capture();

	touched_at.ticks = now.ticks;
	touched_at.wraps = now.wraps;
	EIMSK &= (uint8_t)~_BV(INT2);
}

void probe_init(void)
{
	PORTD |= _BV(PD2);
	EICRA |= _BV(ISC21);
}

void probe_tick(struct probe *probe)
{
	if (probe->armed)
		return;
	/* The flag catches contacts that came and went between two ticks. */
	if ((EIFR & _BV(INTF2)) || !(PIND & _BV(PD2))) {
		EIFR = _BV(INTF2);
		probe->open_ms = 0;
	} else if (probe->open_ms < ARMING_TICKS) {
		probe->open_ms++;
	}
}

bool probe_try_arm(struct probe *probe)
{
	/* An edge since the last tick would be stamped now, and not when it came. */
	if (probe->armed || probe->open_ms < ARMING_TICKS || (EIFR & _BV(INTF2)))
		return false;
	EIMSK |= _BV(INT2);
	probe->armed = true;
	return true;
}

bool probe_take_touch(struct probe *probe, struct stamp *when)
{
	if (!probe->armed || (EIMSK & _BV(INT2)))
		return false;
	when->ticks = touched_at.ticks;
	when->wraps = touched_at.wraps;
	probe->armed = false;
	probe->open_ms = 0;
	return true;
}
