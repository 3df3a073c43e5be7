#include "cli/commands.h"

int command_export(struct call *call)
{
	return error_set(&call->error, ENOTSUP, "export");
}
