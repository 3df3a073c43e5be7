#include "base/clock.h"
#include "base/i18n.h"
#include "base/text.h"
#include "bench/offline.h"
#include "cli/output.h"
#include "report/wording.h"

enum column {
	COLUMN_ID_END = 4,
	COLUMN_STARTED = 6,
	COLUMN_KIND = 24,
	COLUMN_RESULT = 32,
	COLUMN_STATUS = 49,
	COLUMN_TITLE = 62,
};

struct row {
	const char *id, *started, *kind, *result, *status, *title;
};

static void write_row(struct layout *layout, const struct row *row)
{
	layout_right(layout, COLUMN_ID_END, row->id);
	layout_tab(layout, COLUMN_STARTED);
	layout_put(layout, "%s", row->started);
	layout_tab(layout, COLUMN_KIND);
	layout_put(layout, "%s", row->kind);
	layout_tab(layout, COLUMN_RESULT);
	layout_put(layout, "%s", row->result);
	layout_tab(layout, COLUMN_STATUS);
	layout_put(layout, "%s", row->status);
	layout_tab(layout, COLUMN_TITLE);
	layout_put(layout, "%s", row->title);
	layout_newline(layout);
}

static void write_run(struct layout *layout, const json_t *run)
{
	char id[24], started[CLOCK_TEXT_SIZE], headline[WORDING_SHORT_SIZE], title[WORDING_SIZE];

	TEXT_FORMAT(id, "%lld", (long long)json_integer_value(json_at(run, "id")));
	clock_format_local(started, json_text_at(run, "started_at"), false);
	wording_headline(headline, run);
	wording_title(title, run);
	if (json_is_true(json_at(run, "demo")))
		text_append(title, sizeof title, " %s", _("(simulated)"));
	write_row(layout, &(struct row){ id, started, json_text_at(run, "kind"), headline[0] ? headline : "-",
	                                 wording_standing(run), title });
}

static void write_table(const json_t *runs, bool searched)
{
	struct layout layout = output_layout(stdout);
	const json_t *run;
	size_t i;

	if (json_array_size(runs) == 0) {
		fprintf(stderr, "%s\n",
		        searched ? _("No run matches.") : _("No runs yet. 'mousebench rate' takes one."));
		return;
	}
	write_row(&layout,
	          &(struct row){ _("ID"), _("Started"), _("Test"), _("Result"), _("Status"), _("Name") });
	json_array_foreach(runs, i, run)
		write_run(&layout, run);
}

int command_runs(struct call *call)
{
	char words[WORDING_SIZE] = "";
	json_t *runs;

	for (int i = 0; i < call->argument_count; i++)
		text_append(words, sizeof words, "%s ", call->arguments[i]);

	struct archive_query query = { .text = words[0] ? words : NULL };
	int status = offline_list_runs(call->request->archive_path, &query, &runs, NULL, &call->error);

	if (status < 0)
		return status;
	if (OPTION_GIVEN(call->options, JSON))
		output_json("runs", json_incref(runs));
	else
		write_table(runs, query.text != NULL);
	json_decref(runs);
	return EXIT_RESULT;
}
