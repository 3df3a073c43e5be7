/*
 * A latency test, from start to result:
 *
 *   PREPARING --grabbed--> WAITING --probe ready, light read--> MEASURING --full, stop, unplug--> FINISHING
 */
#pragma once

#include "bench/rig.h"
#include "bench/run.h"

struct latency_run;

/*
 * The run ends at `samples`, or after the setup's duration from the first one. The feed and the rig must stay
 * open until `done` is called. Pass on what each of them delivers.
 */
struct latency_run *latency_run_start(struct feed *feed, struct rig *rig, const struct run_setup *setup,
                                      size_t samples);
void latency_run_reports(struct latency_run *run, const struct report *reports, size_t count);
void latency_run_event(struct latency_run *run, const struct session_event *event);

/* Counts from zero again. The samples so far stay in the archive, outside the result. */
void latency_run_clear(struct latency_run *run);

void latency_run_stop(struct latency_run *run);
void latency_run_lend_mouse(struct latency_run *run, bool lend);

/* Only when it is done. */
void latency_run_free(struct latency_run *run);

enum run_state latency_run_state(const struct latency_run *run);
const struct latency *latency_run_samples(const struct latency_run *run);
const struct recorder_state *latency_run_trouble(const struct latency_run *run);
const struct outcome *latency_run_outcome(const struct latency_run *run);
