/* When any input device reports, keyboards included. What it reported is dropped on the spot. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Opens an event node, which blocks and wakes the device. Returns the descriptor or a negative errno. */
int activity_open(const char *node);

/* `lost` marks an overrun in place of a report. */
typedef void activity_sink(void *context, int64_t time_us, bool lost);

/* Passes on what is waiting, without blocking. Returns 0, or -ENODEV after an unplug. */
int activity_read(int fd, activity_sink *sink, void *context);
