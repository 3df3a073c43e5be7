#include "base/i18n.h"
#include "base/text.h"
#include "bench/offline.h"
#include "cli/output.h"

int command_show(struct call *call)
{
	json_t *document;
	int64_t id;

	if (!text_to_int64(call->arguments[0], &id) || id < 1) {
		error_describe(&call->error, _("'%s' is not the number of a run"), call->arguments[0]);
		error_remedy(&call->error, _("'mousebench runs' lists them."));
		return -EUSAGE;
	}

	int status = offline_load_run(call->request->archive_path, id, &document, &call->error);

	if (status < 0)
		return status;
	status = output_document(call, document);
	json_decref(document);
	return status;
}
