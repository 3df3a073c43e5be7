/* A cause for every gap between motion reports. doc/gaps.md has the rules. */
#pragma once

#include "measure/result.h"
#include "measure/setup.h"

struct gaps;

struct gaps *gaps_new(const struct analysis_setup *setup);
void gaps_free(struct gaps *gaps);

/*
 * Takes every frame with motion, and every mark. `time_us` starts at 0 and never decreases; a step back
 * of the source's clock arrives as a REPORT_CUT.
 */
void gaps_add(struct gaps *gaps, const struct report *report, int64_t time_us);

/* Adds the section and its remarks, if there is data. It sets the status only of a test that is about it. */
void gaps_result(const struct gaps *gaps, const struct ending *ending, struct result *result);
