#include "cli/output.h"

#include <sys/ioctl.h>

#include "report/document.h"
#include "report/prose.h"

struct layout output_layout(FILE *stream)
{
	struct winsize size;
	bool known = ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0;

	return (struct layout){ .out = stream, .width = known ? CLAMP(size.ws_col, 60, 110) : 80 };
}

void output_error(const struct error *error)
{
	fprintf(stderr, "mousebench: %s\n", error->cause);
	if (error->remedy[0])
		fprintf(stderr, "%s\n", error->remedy);
}

void output_json(const char *key, json_t *value)
{
	json_t *document = json_pack("{si so}", "schema", DOCUMENT_SCHEMA, key, value);

	json_print(stdout, document);
	json_decref(document);
}

int output_document(struct call *call, const json_t *document)
{
	struct layout layout = output_layout(stdout);

	if (OPTION_GIVEN(call->options, JSON))
		json_print(stdout, document);
	else
		prose_write(&layout, document);
	return EXIT_RESULT;
}

int output_outcome(struct call *call, const struct outcome *outcome)
{
	char saving[2 * PATH_MAX];

	if (!outcome->document) {
		call->error = outcome->error;
		return -EIO;
	}

	int status = output_document(call, outcome->document);

	outcome_describe_saving(outcome, saving, sizeof saving);
	fflush(stdout);
	if (saving[0])
		fprintf(stderr, "%s\n", saving);
	return status;
}
