/* BTN1 on B0 and BTN2 on B1. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	BUTTON_COUNT = 2
};

struct button {
	bool up; /* false at first, so that a button held at power-on gives no press */
	uint8_t changed_ms;
	bool pressed; /* stays set until the reader clears it */
};

void buttons_init(void);

/* Call once a millisecond. */
void buttons_tick(struct button buttons[BUTTON_COUNT]);
