/* The light sensor on F0. A conversion takes 13 us, and gives 0 to 1023. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

void light_init(void);

/* The sensor is sampled within 2.5 us of this call. */
void light_start(void);

/* False while the conversion runs. */
bool light_result(uint16_t *level);

/* Of 16 readings, for which it waits. */
uint16_t light_mean(void);
