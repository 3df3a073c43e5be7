/* Path, speed, CPI, and signs of processing in the sensor. doc/motion.md has the rules. */
#pragma once

#include "measure/result.h"
#include "measure/setup.h"

struct motion;

struct motion *motion_new(const struct analysis_setup *setup);
void motion_free(struct motion *motion);

/*
 * Takes every frame with motion, and every mark. `time_us` starts at 0 and never decreases; a step back
 * of the source's clock arrives as a REPORT_CUT.
 */
void motion_add(struct motion *motion, const struct report *report, int64_t time_us);

/* How much of what the latest phase asked for is done at `now_us`; without one, since the start. */
int motion_progress(const struct motion *motion, int64_t now_us);

/* Adds the section and its remarks, if there is data. It sets the status only of a test that is about it. */
void motion_result(const struct motion *motion, const struct ending *ending, struct result *result);
