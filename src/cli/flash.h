#pragma once

#include "cli/commands.h"

/* Loads the probe's firmware, or the image given, into a Teensy 2.0 through teensy_loader_cli. */
int command_flash(struct call *call);
