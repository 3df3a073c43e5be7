/* Notches, reversals and bursts. doc/wheel.md has the rules. */
#pragma once

#include "measure/result.h"
#include "measure/setup.h"

struct wheel;

struct wheel *wheel_new(const struct analysis_setup *setup);
void wheel_free(struct wheel *wheel);

/*
 * Takes every frame in which a wheel turned, and every mark. `time_us` starts at 0 and never decreases; a
 * step back of the source's clock arrives as a REPORT_CUT.
 */
void wheel_add(struct wheel *wheel, const struct report *report, int64_t time_us);

/* How much of what the latest phase asked for is done at `now_us`; without one, since the start. */
int wheel_progress(const struct wheel *wheel, int64_t now_us);

/* Adds the section and its remarks, if there is data. It sets the status only of a test that is about it. */
void wheel_result(const struct wheel *wheel, const struct ending *ending, struct result *result);
