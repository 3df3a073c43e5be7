/* The Teensy 2.0 itself: its clock, its LED and its loader. */
#pragma once

#include <stdbool.h>

void board_init(void);
void board_set_led(bool lit);
__attribute__((noreturn)) void board_enter_loader(void);
