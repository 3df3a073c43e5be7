#include "input/act_motion.h"

void act_motion(struct act *act, const struct cue *cue, struct motion_truth *truth)
{
	(void)act, (void)cue, (void)truth;
}
