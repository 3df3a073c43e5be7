/* USB resets, which show only in the kernel's log. */
#pragma once

#include "power/topology.h"

/* A descriptor for the log from now on, or a negative errno. */
int resets_open(void);

/* Returns true with the next device that was reset, and false when no more is waiting. Never blocks. */
bool resets_next(int fd, char name[USB_NAME_SIZE]);

/* The same for one record of /dev/kmsg. */
bool resets_parse(const char *record, char name[USB_NAME_SIZE]);
