#include "formats/format.h"

static bool recognises(const struct line *line)
{
	(void)line;
	return false;
}

const struct format format_latency_csv = {
	.name = "latency_csv", .description = "latency_csv", .state_size = 1, .recognises = recognises
};
