#include "probe.h"

/* The first tick may come at once, so 80 ms take one more. */
enum {
	ARMING_TICKS = 80 + 1
};

static volatile struct stamp touched_at, lit_at;
static volatile bool was_lit;

/* Only one of the two interrupts is ever enabled, and that tells which edge this is. */
ISR(INT2_vect)
{
	struct stamp now = timer_capture();

	if (EIMSK & _BV(INT2)) {
		touched_at.ticks = now.ticks;
		touched_at.wraps = now.wraps;
		/* In this order, an edge shows in the level or in the flag, and cannot slip between. */
		EIFR = _BV(INTF3);
		was_lit = !(PIND & _BV(PD3));
		EIMSK = _BV(INT3);
	} else {
		lit_at.ticks = now.ticks;
		lit_at.wraps = now.wraps;
		EIMSK = 0;
	}
}

/* With one handler the two stamps are equally late, and that drops out of their difference. */
ISR(INT3_vect, ISR_ALIASOF(INT2_vect));

void probe_init(void)
{
	PORTD |= _BV(PD2) | _BV(PD3);
	EICRA |= _BV(ISC21) | _BV(ISC31);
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
	EIMSK &= (uint8_t)~_BV(INT3);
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

bool probe_was_lit(void)
{
	return was_lit;
}

bool probe_light_edge(struct stamp *when)
{
	if (EIMSK & _BV(INT3))
		return false;
	when->ticks = lit_at.ticks;
	when->wraps = lit_at.wraps;
	return true;
}
