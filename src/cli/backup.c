#include "base/i18n.h"
#include "base/text.h"
#include "bench/curate.h"
#include "cli/commands.h"

int command_backup(struct call *call)
{
	const char *path = call->arguments[0];
	int status = curate_backup(call->request->archive_path, path, OPTION_GIVEN(call->options, YES),
	                           &call->error);

	if (status == 0)
		fprintf(stderr,
		        _("The archive is copied to %s. --db opens the copy, and import merges it.\n"),
		        TEXT_SAFE(path));
	return status;
}
