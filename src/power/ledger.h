/* Adds up the events of a watch or a wake test, live or from the archive, into its result. */
#pragma once

#include "base/json.h"
#include "measure/result.h"

/* A result lists this many of the latest events, and of each device's wakes. Counts cover them all. */
#define LEDGER_LISTED_MAX 1000

struct ledger;

struct ledger *ledger_new(void);
void ledger_free(struct ledger *ledger);

void ledger_add(struct ledger *ledger, const json_t *event);

/* The devices seen so far, with their audits. */
const json_t *ledger_devices(const struct ledger *ledger);

/*
 * Fills in the result, and returns a new object of what the power section holds besides its metrics. Unless
 * `live`, a watch without its "stop" event was cut short by a crash.
 */
json_t *ledger_result(const struct ledger *ledger, bool live, struct result *result);
