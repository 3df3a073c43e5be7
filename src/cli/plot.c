#include "cli/commands.h"

int command_plot(struct call *call)
{
	return error_set(&call->error, ENOTSUP, "plot");
}
