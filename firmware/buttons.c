#include "buttons.h"

#include <avr/io.h>

enum {
	DEBOUNCE_MS = 30
};

void buttons_init(void)
{
	PORTB |= _BV(PB0) | _BV(PB1);
}

static void debounce(struct button *button, bool up)
{
	if (up == button->up) {
		button->changed_ms = 0;
	} else if (++button->changed_ms > DEBOUNCE_MS) {
		button->changed_ms = 0;
		button->up = up;
		if (!up)
			button->pressed = true;
	}
}

void buttons_tick(struct button buttons[BUTTON_COUNT])
{
	debounce(&buttons[0], PINB & _BV(PB0));
	debounce(&buttons[1], PINB & _BV(PB1));
}
