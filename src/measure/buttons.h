/* Clicks, bounces and dropouts. doc/buttons.md has the rules. */
#pragma once

#include "measure/result.h"
#include "measure/setup.h"

struct buttons;

struct buttons *buttons_new(const struct analysis_setup *setup);
void buttons_free(struct buttons *buttons);

/*
 * Takes every frame with an edge, and every mark. `time_us` starts at 0 and never decreases; a step back
 * of the source's clock arrives as a REPORT_CUT.
 */
void buttons_add(struct buttons *buttons, const struct report *report, int64_t time_us);

/* How much of what the latest phase asked for is done at `now_us`; without one, since the start. */
int buttons_progress(const struct buttons *buttons, int64_t now_us);

bool buttons_any_held(const struct buttons *buttons);

/* Adds the section and its remarks, if there is data. It sets the status only of a test that is about it. */
void buttons_result(const struct buttons *buttons, const struct ending *ending, struct result *result);
