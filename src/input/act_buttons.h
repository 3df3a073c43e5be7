/* A simulated person in the buttons test, with a simulated mouse. */
#pragma once

#include "input/act.h"

/* What really happened, to judge the analyser by. */
struct buttons_truth {
	int steps;
};

/* Appends one step's reports to `act`, and adds to `truth`. */
void act_buttons(struct act *act, const struct cue *cue, struct buttons_truth *truth);
