#include "bench/survey.h"

#include <stdlib.h>

#include "base/memory.h"

int survey_scan(struct survey *survey, const struct audit_scope *scope, struct error *error)
{
	struct topology topology;
	int status = topology_scan(scope->root, &topology, error);

	if (status < 0)
		return status;
	survey_release(survey);
	survey->topology = topology;
	survey->audits = audit_devices(scope, &topology);
	survey->samples = mem_alloc(topology.count, sizeof *survey->samples);
	survey_sample(survey, scope);
	return 0;
}

void survey_sample(struct survey *survey, const struct audit_scope *scope)
{
	for (size_t i = 0; i < survey->topology.count; i++) {
		if (audit_covers(scope, &survey->topology.nodes[i]))
			survey->samples[i] = sample_read(survey->topology.nodes[i].name);
	}
}

json_t *survey_audit(const struct survey *survey, const char *name)
{
	json_t *audit;
	size_t i;

	json_array_foreach(survey->audits, i, audit) {
		if (json_text_is(audit, "name", name))
			return audit;
	}
	return NULL;
}

void survey_release(struct survey *survey)
{
	topology_release(&survey->topology);
	json_decref(survey->audits);
	free(survey->samples);
}
