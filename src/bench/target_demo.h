/* A simulated monitor in front of the simulated probe's sensor. It draws nothing. */
#pragma once

#include "bench/rig.h"
#include "bench/target.h"

struct target *target_demo(struct bench *bench, struct rig *rig, unsigned faults);
