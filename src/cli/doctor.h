#pragma once

#include "cli/commands.h"

/* Prints what stands in the way of a measurement. Whatever it finds is a result, not a failure. */
int command_doctor(struct call *call);
