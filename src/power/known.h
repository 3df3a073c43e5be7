/* USB devices that stand in for a keyboard or a mouse somewhere else. */
#pragma once

#include "power/topology.h"

/* "bmc", "kvm", "virtual" or "hub"; NULL for any other device. */
const char *known_kind(const struct usb_node *node);
