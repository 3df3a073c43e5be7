#include "input/act_buttons.h"

void act_buttons(struct act *act, const struct cue *cue, struct buttons_truth *truth)
{
	(void)act, (void)cue, (void)truth;
}
