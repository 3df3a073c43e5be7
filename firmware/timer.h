/*
 * Two clocks: stamps from Timer1, in ticks of 62.5 ns, and milliseconds from Timer0 for timeouts. Both are
 * polled, so that no other interrupt can stand between a touch and its stamp. In return, no turn of the main
 * loop may last a millisecond.
 */
#pragma once

#include <avr/interrupt.h>
#include <avr/io.h>
#include <stdbool.h>
#include <stdint.h>

struct stamp {
	uint16_t ticks;
	uint32_t wraps;
};

/* Global because interrupt handlers need it. Only timer_poll() writes it. */
extern volatile uint32_t timer_wraps;

void timer_init(void);

/* Call on every turn. True once a millisecond. */
bool timer_poll(void);

/* For interrupt handlers, where a call would lengthen the prologue. Interrupts must be off. */
static inline __attribute__((always_inline)) struct stamp timer_capture(void)
{
	struct stamp now;

	now.ticks = TCNT1;
	now.wraps = timer_wraps;
	/* A wrap that is not counted yet came before the reading only if the reading is small. */
	if ((TIFR1 & _BV(TOV1)) && now.ticks < 0x8000)
		now.wraps++;
	return now;
}

struct stamp timer_now(void);

/* Rounded down, and 0xffff if more. */
uint16_t timer_ticks_since(const struct stamp *start);

/* For spans of up to four minutes. */
uint32_t timer_ticks_between(struct stamp start, struct stamp end);
int32_t timer_ticks_to_us(uint32_t ticks);
int32_t timer_us_between(struct stamp start, struct stamp end);
