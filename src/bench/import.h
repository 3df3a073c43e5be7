/* Takes runs from files into the archive, and their devices into profiles. Blocks. */
#pragma once

#include "bench/request.h"
#include "bench/shelf.h"

/*
 * All of the shelf or none of it. A run that the archive has already is passed over, and so is a profile
 * whose name is taken. `receipt` gets a new object: "runs", each with id, added, kind and title, and
 * "profiles", the names of those that were made.
 */
int import_shelf(const struct shelf *shelf, const struct request *request, json_t **receipt,
                 struct error *error);
