/* One look at the USB devices in a watch's scope, taken on the devices worker. */
#pragma once

#include "power/audit.h"
#include "power/sample.h"

struct survey {
	struct topology topology;
	json_t *audits;            /* of the nodes in scope */
	struct pm_sample *samples; /* by node, for those in scope */
};

/* Reads the tree, the audits and the samples afresh. */
int survey_scan(struct survey *survey, const struct audit_scope *scope, struct error *error);

/* Reads only the samples again, which is cheap. */
void survey_sample(struct survey *survey, const struct audit_scope *scope);

json_t *survey_audit(const struct survey *survey, const char *name);
void survey_release(struct survey *survey);
