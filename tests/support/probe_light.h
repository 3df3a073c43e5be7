/* The probe's rig with a light sensor. */
#pragma once

#include "support/probe_rig.h"

struct sensor {
	int firmware, dark, bright;
};

/* Measuring in LATENCY_PHOTON, calibrated, and dark. */
struct probe_rig *light_rig_new(const struct sensor *sensor);

void light_show(struct probe_rig *rig, int level, int64_t after_us);

/* These fail the test unless `optics.busy` is set at once and its end is announced. */
void light_set_mode(struct probe_rig *rig, enum latency_mode mode, bool comparator);
void light_ask(struct probe_rig *rig, enum light_request request);
void light_calibrate(struct probe_rig *rig, int dark, int bright);

/* A touch now. Times are from it, and a negative one leaves that part out. */
void light_begin_shot(struct probe_rig *rig, const struct sensor *sensor, int64_t click_us, int64_t light_us);

/* Likewise, and time for it to end. */
void light_shoot(struct probe_rig *rig, const struct sensor *sensor, int64_t click_us, int64_t light_us);
