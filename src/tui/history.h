/* The archive's runs for the History pane. Only the stretch around the selection is held in memory. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/json.h"
#include "tui/bindings.h"

struct app;

struct history {
	json_t *runs; /* NULL until the first answer */
	int offset;   /* of runs[0] among all */
	int total;
	int selected, top, visible_rows;
	bool loading, stale;
	struct error error; /* the cause is empty unless the archive cannot be read */
};

/* Loads again, and selects the newest run. */
void history_reload(struct app *app);

void history_move(struct app *app, enum action action);
void history_open_selected(struct app *app);

/* NULL if that row is not loaded yet. */
const json_t *history_run(const struct history *history, int index);

/* 0 if there is none. */
int64_t history_selected_id(const struct history *history);

void history_release(struct app *app);
