/* A simulated person in the buttons test, with a simulated mouse. */
#pragma once

#include "input/act.h"

/* The person uses the left button, and in the first step the right one too. */
#define ACT_BUTTONS 2

struct button_truth {
	int presses, clicks, double_clicks, press_bounces, release_bounces, dropouts;
};

/* What really happened, to judge the analyser by. */
struct buttons_truth {
	struct button_truth buttons[ACT_BUTTONS];
};

/* Appends one step's reports to `act`, and adds to `truth`. The faults are in the left button. */
void act_buttons(struct act *act, const struct cue *cue, struct buttons_truth *truth);
