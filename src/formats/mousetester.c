#include "formats/format.h"

static bool recognises(const struct line *line)
{
	(void)line;
	return false;
}

const struct format format_mousetester = {
	.name = "mousetester", .description = "mousetester", .state_size = 1, .recognises = recognises
};
