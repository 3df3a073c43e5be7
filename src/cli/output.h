/* What the commands print: results on stdout, messages on stderr. */
#pragma once

#include "bench/outcome.h"
#include "cli/commands.h"

/* As wide as the terminal within reason, and 80 columns for a file or a pipe. */
struct layout output_layout(FILE *stream);

void output_error(const struct error *error);

/* {"schema": 1, key: value}; takes over `value`. */
void output_json(const char *key, json_t *value);

/*
 * Prints a result and its limits in the form that the options ask for, and writes the Prometheus file.
 * Returns what the command should: the exit status, or a negative errno.
 */
int output_document(struct call *call, const json_t *document);

/* The same for a run that has ended, saying where it was saved. */
int output_outcome(struct call *call, const struct outcome *outcome);
