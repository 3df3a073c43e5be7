/* A simulated monitor in front of the simulated probe's sensor. It draws nothing. */
#pragma once

#include "bench/rig.h"
#include "bench/target.h"

enum demo_fault {
	DEMO_NO_FAULT,
	DEMO_SENSOR_COVERED, /* until the first calibration has failed */
	DEMO_SENSOR_INVERTED,
};

struct target *target_demo(struct bench *bench, struct rig *rig, enum demo_fault fault);
