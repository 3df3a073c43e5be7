/* One mouse's event node. Only evdev_read() is fit for the loop: the others can block for many ms. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "measure/device.h"
#include "measure/report.h"

/* The most reports that one read can give. */
#define EVDEV_BATCH 256

struct evdev;

/* Opens device->node, which wakes the mouse, and completes `device` from what the node says. */
int evdev_open(struct device *device, struct evdev **out, struct error *error);
void evdev_close(struct evdev *evdev);

int evdev_fd(const struct evdev *evdev);

/* Keeps the mouse's events from every other program. When one of them has it already, the error names it. */
int evdev_grab(struct evdev *evdev, struct error *error);
void evdev_ungrab(struct evdev *evdev);

/* The number of reports read, or -ENODEV after an unplug. `more` tells whether events may still wait. */
ssize_t evdev_read(struct evdev *evdev, struct report reports[EVDEV_BATCH], bool *more);
