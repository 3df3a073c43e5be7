#include "input/act_wheel.h"

void act_wheel(struct act *act, const struct cue *cue, struct wheel_truth *truth)
{
	(void)act, (void)cue, (void)truth;
}
