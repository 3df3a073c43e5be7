#include "formats/format.h"

static bool recognises(const struct line *line)
{
	(void)line;
	return false;
}

const struct format format_evtest = {
	.name = "evtest", .description = "evtest", .state_size = 1, .recognises = recognises
};
