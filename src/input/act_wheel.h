/* A simulated person in the wheel test, with a simulated mouse. */
#pragma once

#include "input/act.h"

/* What really happened, to judge the analyser by. */
struct wheel_truth {
	int steps;
};

/* Appends one step's reports to `act`, and adds to `truth`. */
void act_wheel(struct act *act, const struct cue *cue, struct wheel_truth *truth);
