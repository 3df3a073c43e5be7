#include "bench/export.h"

const char *const export_format_names[EXPORT_FORMAT_COUNT + 1] = { "csv", "json", "evemu", "mousetester" };

int export_run(struct reel *reel, enum export_format format, const char *path, struct error *error)
{
	(void)reel;
	return error_set(error, ENOTSUP, "%s %d", path, format);
}
