#include "bench/offline.h"

#include <string.h>
#include <unistd.h>

#include "base/i18n.h"
#include "bench/about.h"
#include "report/document.h"

#define READ_BATCH 1024

void offline_add_warnings(struct result *result, const struct recording_info *info)
{
	for (size_t i = 0; i < info->warning_count; i++)
		result_remark_text(result, REMARK_FILE_WARNING, "warning", info->warnings[i]);
}

static int stream(struct recording *recording, struct analysis *analysis, struct error *error)
{
	const struct recording_info *info = recording_info(recording);
	struct report reports[READ_BATCH];
	ssize_t count;

	while ((count = recording_read(recording, reports, READ_BATCH, error)) > 0)
		analysis_add(analysis, reports, (size_t)count);
	if (count < 0)
		return (int)count;
	analysis_add(analysis, &(struct report){ .kind = REPORT_STOP, .time_us = info->last_event_us }, 1);
	analysis_set_grain(analysis, info->grain_us);
	return 0;
}

static json_t *file_document(const struct analysis *analysis, const json_t *about,
                             const struct recording_info *info)
{
	struct result result;

	analysis_result(analysis, &result);
	offline_add_warnings(&result, info);

	json_t *figures = document_analysis(analysis, &result);
	json_t *document = document_join(0, about, figures);

	json_decref(figures);
	return document;
}

int offline_analyze(const char *path, const char *name, const struct profile *profile, json_t **document,
                    struct error *error)
{
	return offline_analyze_as(TEST_BY_CONTENT, 0, path, name, profile, document, error);
}

int offline_analyze_as(enum test test, double distance_mm, const char *path, const char *name,
                       const struct profile *profile, json_t **document, struct error *error)
{
	struct recording *recording;
	int status = recording_open(path, &recording, error);

	if (status < 0)
		return status;

	json_t *about = about_new(test == TEST_BY_CONTENT ? "" : test_info(test)->key, name, NULL, profile);

	if (test == TEST_CPI)
		about_add_distance(about, distance_mm);

	struct analysis_setup setup = about_setup(about);
	struct analysis *analysis = analysis_new(&setup);

	status = stream(recording, analysis, error);
	if (status == 0) {
		json_put(about, "kind", json_string(test_info(analysis_test(analysis))->key));
		about_add_source(about, path, recording_info(recording));
		*document = file_document(analysis, about, recording_info(recording));
	}
	analysis_free(analysis);
	json_decref(about);
	recording_close(recording);
	return status;
}

static json_t *audit_document(const struct audit_scope *scope, json_t *about, json_t *devices)
{
	struct result result;

	if (scope->root[0])
		json_put(about, "source.root", json_text(scope->root));
	else
		about_add_host(about);
	result_init(&result);
	audit_judge(devices, &result);

	json_t *figures = document_power(&result, devices);
	json_t *document = document_join(0, about, figures);

	json_decref(figures);
	json_decref(about);
	return document;
}

int offline_audit(const struct audit_scope *scope, const char *name, const struct profile *profile,
                  json_t **document, struct error *error)
{
	struct topology topology;
	int status = topology_scan(scope->root, &topology, error);

	if (status < 0)
		return status;
	json_t *devices = audit_devices(scope, &topology);

	topology_release(&topology);
	if (scope->wanted && json_array_size(devices) == 0) {
		json_decref(devices);
		error_describe(error, _("no USB device in the audit matches '%s'"), scope->wanted);
		error_remedy(error, _("'mousebench power --all' lists them all."));
		return -ENODEV;
	}
	*document = audit_document(scope, about_new("power", name, NULL, profile), devices);
	return 0;
}

static void analyse_reports(void *analysis, const struct report *reports, size_t count)
{
	analysis_add(analysis, reports, count);
}

static int rebuild_test(struct archive *archive, int64_t id, const json_t *about, json_t **figures,
                        struct error *error)
{
	struct analysis_setup setup = about_setup(about);
	struct analysis *analysis = analysis_new(&setup);
	int status = archive_read_reports(archive, id, analyse_reports, analysis, error);
	struct result result;

	if (status == 0) {
		json_int_t grain_us = json_integer_value(json_at(about, "source.grain_us"));

		analysis_set_grain(analysis, CLAMP(grain_us, 1, US_PER_S));
		analysis_result(analysis, &result);
		*figures = document_analysis(analysis, &result);
	}
	analysis_free(analysis);
	return status;
}

static json_t *power_figures(const json_t *events)
{
	struct ledger *ledger = ledger_new();

	for (size_t i = 0; i < json_array_size(events); i++)
		ledger_add(ledger, json_array_get(events, i));

	json_t *figures = document_ledger(ledger, false);

	ledger_free(ledger);
	return figures;
}

static json_t *latency_figures(const json_t *events)
{
	struct logbook logbook = { 0 };

	for (size_t i = 0; i < json_array_size(events); i++)
		logbook_add(&logbook, json_array_get(events, i));

	json_t *figures = document_logbook(&logbook);

	logbook_release(&logbook);
	return figures;
}

static int rebuild(struct archive *archive, int64_t id, const json_t *about, json_t **figures,
                   struct error *error)
{
	json_t *events;
	enum test test;

	if (test_by_key(json_text_at(about, "kind"), &test))
		return rebuild_test(archive, id, about, figures, error);

	int status = archive_read_events(archive, id, &events, error);

	if (status < 0)
		return status;
	*figures = json_text_is(about, "kind", "power") ? power_figures(events) : latency_figures(events);
	json_decref(events);
	return 0;
}

/* Loads a run, working out its figures from the raw data if its program did not live to. */
static int load_whole(struct archive *archive, int64_t id, struct archive_run *run, struct error *error)
{
	int status = archive_load(archive, id, run, error);

	if (status < 0 || run->result)
		return status;
	if (run->recording) {
		status = error_set(error, EBUSY, _("run %lld is still being recorded"), (long long)id);
		error_remedy(error, _("Ask again when it has ended."));
	} else {
		status = rebuild(archive, id, run->about, &run->result, error);
	}
	if (status < 0)
		json_decref(run->about);
	return status;
}

/* A failure loses nothing: the run is listed as interrupted, and the next look tries again. */
static void recover_orphans(struct archive *archive)
{
	struct archive_run run;
	struct error ignored;
	int64_t id = 0;

	while (archive_next_orphan(archive, id, &id, &ignored) == 0 && id > 0) {
		if (load_whole(archive, id, &run, &ignored) < 0)
			continue;

		json_t *summary = document_summary(run.result);
		int status = archive_set_result(archive, id, run.result, summary, &ignored);

		json_decref(summary);
		json_decref(run.about);
		json_decref(run.result);
		if (status < 0)
			return;
	}
}

static int open_tidy(const char *path, struct archive **archive, struct error *error)
{
	if (access(path, W_OK) < 0 || archive_open(path, ARCHIVE_WRITE, archive, error) < 0)
		return archive_open(path, ARCHIVE_READ, archive, error);
	recover_orphans(*archive);
	return 0;
}

int offline_list_runs(const char *archive_path, const struct archive_query *query, json_t **runs,
                      size_t *total, struct error *error)
{
	struct archive *archive;
	int status = open_tidy(archive_path, &archive, error);

	if (status < 0)
		return status;
	status = archive_list(archive, query, runs, total, error);
	archive_close(archive);
	return status;
}

int offline_load_run(const char *archive_path, int64_t id, json_t **document, struct error *error)
{
	struct archive *archive;
	struct archive_run run;
	int status = open_tidy(archive_path, &archive, error);

	if (status < 0)
		return status;
	status = load_whole(archive, id, &run, error);
	archive_close(archive);
	if (status < 0)
		return status;
	*document = document_join(id, run.about, run.result);
	json_decref(run.about);
	json_decref(run.result);
	return 0;
}
