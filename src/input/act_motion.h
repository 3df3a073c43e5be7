/* A simulated person in the motion test, with a simulated mouse. */
#pragma once

#include "input/act.h"

/* What really happened, to judge the analyser by. */
struct motion_truth {
	int steps;
};

/* Appends one step's reports to `act`, and adds to `truth`. */
void act_motion(struct act *act, const struct cue *cue, struct motion_truth *truth);
