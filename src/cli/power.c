#include "bench/offline.h"
#include "cli/output.h"
#include "cli/setup.h"

int command_power(struct call *call)
{
	struct audit_scope scope = { .root = call->options->root ? call->options->root : "",
		                     .wanted = call->request->device,
		                     .all = OPTION_GIVEN(call->options, ALL) };
	struct profile profile;
	json_t *document = NULL;
	int status = setup_profile(call, NULL, &profile);

	if (status == 0)
		status = offline_audit(&scope, call->request->name, &profile, &document, &call->error);
	if (status < 0)
		return status;
	status = output_document(call, document);
	json_decref(document);
	return status;
}
