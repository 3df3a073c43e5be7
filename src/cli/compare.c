#include "cli/commands.h"

int command_compare(struct call *call)
{
	return error_set(&call->error, ENOTSUP, "compare");
}
