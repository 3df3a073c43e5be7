#pragma once

#include "cli/commands.h"

/* `doctor --probe`: guides the user through a rig's parts. A step that fails is a result, not a failure. */
int command_bringup(struct call *call);
