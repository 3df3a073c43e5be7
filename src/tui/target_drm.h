/* The machine's own monitor as the light target, through DRM/KMS page flips. */
#pragma once

#include "bench/target.h"

struct drm_display;

/*
 * Takes over a connected monitor and makes it black; blocks. `card` is a node, or NULL for the first with a
 * monitor. Fails with -ENODEV for no display, -EBUSY if a compositor holds it, and -ENOTSUP if the driver
 * cannot tear as asked or this build has no libdrm.
 */
int drm_display_open(const char *card, bool tearing, struct drm_display **out, struct error *error);

/* Takes over `display`. Closing the target brings the console back. */
struct target *target_drm(struct bench *bench, struct drm_display *display);
