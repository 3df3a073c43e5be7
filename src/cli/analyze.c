#include "bench/offline.h"
#include "cli/output.h"
#include "cli/setup.h"

int command_analyze(struct call *call)
{
	struct profile profile;
	json_t *document = NULL;
	int status = setup_profile(call, NULL, &profile);

	if (status == 0)
		status = offline_analyze_as(call->options->test, call->request->distance_mm,
		                            call->arguments[0], call->request->name, &profile, &document,
		                            &call->error);
	if (status < 0)
		return status;
	status = output_document(call, document);
	json_decref(document);
	return status;
}
