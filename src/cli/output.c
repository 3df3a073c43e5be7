#include "cli/output.h"

#include <sys/ioctl.h>

#include "report/check.h"
#include "report/document.h"
#include "report/expect.h"
#include "report/prometheus.h"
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

static void print_result(const struct options *options, const json_t *document, const struct error *failure)
{
	struct layout layout = output_layout(stdout);

	if (OPTION_GIVEN(options, JSON) || OPTION_GIVEN(options, JSON_LINES)) {
		json_print(stdout, document);
	} else if (OPTION_GIVEN(options, CHECK)) {
		check_write(stdout, document, failure);
	} else {
		prose_write(&layout, document);
		expect_write(&layout, document);
	}
}

/* The textfile comes first, since a check's one line has to tell of its failure. */
static int deliver(struct call *call, const json_t *document, const char *saving)
{
	const struct options *options = call->options;
	json_t *judged = expect_judge(document, options->limits, options->limit_count);
	enum check_state state = check_state(judged);
	bool failed = options->prometheus_path[0] &&
	              prometheus_write(options->prometheus_path, judged, &call->error) < 0;

	print_result(options, judged, failed ? &call->error : NULL);
	json_decref(judged);
	if (saving[0] || failed)
		fflush(stdout);
	if (saving[0])
		fprintf(stderr, "%s\n", saving);
	if (!OPTION_GIVEN(options, CHECK))
		return failed ? -EIO : EXIT_RESULT;
	if (failed)
		output_error(&call->error);
	return (int)(failed ? CHECK_UNKNOWN : state);
}

int output_document(struct call *call, const json_t *document)
{
	return deliver(call, document, "");
}

int output_outcome(struct call *call, const struct outcome *outcome)
{
	char saving[2 * PATH_MAX];

	if (!outcome->document) {
		call->error = outcome->error;
		return -EIO;
	}
	outcome_describe_saving(outcome, saving, sizeof saving);
	return deliver(call, outcome->document, saving);
}
