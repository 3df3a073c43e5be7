/* Writes a run in a format that other programs, and we ourselves, can read. Blocks. */
#pragma once

#include "bench/reel.h"

enum export_format {
	EXPORT_CSV,
	EXPORT_JSON,
	EXPORT_EVEMU,
	EXPORT_MOUSETESTER,
	EXPORT_FORMAT_COUNT,
};

/* As --format spells them, and then NULL. */
extern const char *const export_format_names[EXPORT_FORMAT_COUNT + 1];

/* To standard output if `path` is NULL. A file is private to the user, and appears whole or not at all. */
int export_run(struct reel *reel, enum export_format format, const char *path, struct error *error);
