/* The SQLite archives of MouseLatencyTester, which are only ever read. */
#pragma once

#include "base/error.h"
#include "base/json.h"

#define FOREIGN_DEVICES_MAX 1000

/*
 * `runs` gets a new array as from recording_runs(), oldest first. `profiles` gets a new object from the name
 * of each device to its profile's keys. Fails with -EMEDIUMTYPE for a database of another kind.
 */
int foreign_read(const char *path, json_t **runs, json_t **profiles, struct error *error);
