#include "cli/output.h"

#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/text.h"
#include "report/check.h"
#include "report/document.h"
#include "report/expect.h"
#include "report/prometheus.h"
#include "report/prose.h"
#include "report/repeat.h"
#include "report/wording.h"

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

/* `whole` is the document itself, or the result of the several runs that it is the worst of. */
static void print_result(const struct options *options, const json_t *document, const json_t *whole,
                         const struct error *failure)
{
	struct layout layout = output_layout(stdout);

	if (OPTION_GIVEN(options, JSON) || OPTION_GIVEN(options, JSON_LINES)) {
		json_print(stdout, whole);
	} else if (OPTION_GIVEN(options, CHECK)) {
		check_write(stdout, document, failure);
	} else if (whole != document) {
		repeat_write_document(&layout, whole);
	} else {
		prose_write(&layout, document);
		expect_write(&layout, document);
		/* On a terminal, the top of a result has scrolled away by its end. */
		if (isatty(STDOUT_FILENO))
			prose_write_summary(&layout, document);
	}
}

/* The textfile comes first, since a check's one line has to tell of its failure. */
static int deliver_judged(struct call *call, const json_t *judged, const json_t *whole, const char *saving)
{
	const struct options *options = call->options;
	enum check_state state = check_state(judged);
	bool failed = options->prometheus_path[0] &&
	              prometheus_write(options->prometheus_path, judged, &call->error) < 0;

	print_result(options, judged, whole, failed ? &call->error : NULL);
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

static int deliver(struct call *call, const json_t *document, const char *saving)
{
	json_t *judged = expect_judge(document, call->options->limits, call->options->limit_count);
	int status = deliver_judged(call, judged, judged, saving);

	json_decref(judged);
	return status;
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

static int gravity(const json_t *judged)
{
	static const int ranks[] = {
		[CHECK_OK] = 0, [CHECK_WARNING] = 1, [CHECK_UNKNOWN] = 2, [CHECK_CRITICAL] = 3
	};

	return ranks[check_state(judged)];
}

/* Replaces each run with its judged self, and returns the worst. A limit may name the spread too. */
static const json_t *judge_runs(const struct options *options, json_t *whole)
{
	json_t *runs = json_at(whole, "runs"), *run;
	const json_t *worst = NULL;
	size_t i;

	json_array_foreach(runs, i, run) {
		json_object_set(run, "repeatability", json_at(whole, "repeatability"));

		json_t *judged = expect_judge(run, options->limits, options->limit_count);

		json_object_del(run, "repeatability");
		json_object_del(judged, "repeatability");
		json_array_set_new(runs, i, judged);
		if (!worst || gravity(judged) >= gravity(worst))
			worst = judged;
	}
	return worst;
}

int output_rounds(struct call *call, const struct rounds *rounds)
{
	char saving[4 * PATH_MAX] = "", one[2 * PATH_MAX];

	if (rounds->wanted == 1 || !rounds->outcomes[0].document)
		return output_outcome(call, &rounds->outcomes[0]);
	for (size_t i = 0; i < rounds->count; i++) {
		if (!rounds->outcomes[i].document)
			output_error(&rounds->outcomes[i].error);
		outcome_describe_saving(&rounds->outcomes[i], one, sizeof one);
		text_append(saving, sizeof saving, "%s%s", saving[0] && one[0] ? "\n" : "", one);
	}

	json_t *documents = rounds_documents(rounds), *whole = repeat_document(documents);
	int status = deliver_judged(call, judge_runs(call->options, whole), whole, saving);

	json_decref(whole);
	json_decref(documents);
	return status;
}

bool output_user_agrees(void)
{
	char answer[16];

	return fgets(answer, sizeof answer, stdin) &&
	       (answer[0] == 'y' || answer[0] == 'Y' || rpmatch(answer) == 1);
}

void output_file_warnings(const json_t *document)
{
	char message[WORDING_SIZE];
	const json_t *note;
	size_t i;

	json_array_foreach(json_at(document, "notes"), i, note) {
		wording_remark(message, note);
		if (json_text_is(note, "code", remark_info(REMARK_FILE_WARNING)->code))
			fprintf(stderr, "%s\n", message);
	}
}
