#include "report/compare.h"

#include <math.h>

#include "report/document.h"
#include "report/figures.h"
#include "report/repeat.h"

bool compare_median_metric(const json_t *document, enum metric *metric)
{
	bool is_latency = json_text_is(document, "kind", "latency");

	*metric = is_latency ? METRIC_LATENCY_MEDIAN_MS : METRIC_INTERVAL_MEDIAN_US;
	return is_latency || json_text_is(document, "kind", test_info(TEST_RATE)->key);
}

static json_t *runs_json(const json_t *documents)
{
	static const char *const paths[] = {
		"id",      "name",       "profile",     "demo",        "status",
		"verdict", "started_at", "device.name", "source.file", "settings.expected_hz"
	};
	json_t *runs = json_array();
	const json_t *document;
	size_t i;

	json_array_foreach(documents, i, document) {
		json_t *run = json_pack("{ss#}", "letter", &(char){ compare_letter(i) }, 1);

		for (size_t p = 0; p < ARRAY_LEN(paths); p++) {
			const json_t *value = json_at(document, paths[p]);

			json_put(run, paths[p], value ? json_deep_copy(value) : json_null());
		}
		json_array_append_new(runs, run);
	}
	return runs;
}

static json_t *difference_json(const json_t *documents, size_t baseline, const struct figure_walk *figure)
{
	double base = json_number_at(json_array_get(documents, baseline), figure->path);
	json_t *values = json_array(), *deltas = json_array(), *shares = json_array(), *whys = json_array();
	const json_t *run;
	size_t i;

	json_array_foreach(documents, i, run) {
		double value = json_number_at(run, figure->path), delta = value - base;
		json_t *why = json_object_get(json_at(run, "unavailable"), figure->path);

		json_array_append_new(values,
		                      isnan(value) ? json_null() : json_copy(json_at(run, figure->path)));
		json_array_append_new(deltas, json_real_or_null(isfinite(delta) ? delta : NAN));
		json_array_append_new(
			shares,
			json_real_or_null(isfinite(100 * delta / base) ? 100 * delta / fabs(base) : NAN));
		json_array_append_new(whys, why ? json_copy(why) : json_null());
	}
	return json_pack("{ss so so so so}", "unit", figure->info->unit, "values", values, "delta", deltas,
	                 "delta_pct", shares, "unavailable", whys);
}

/* Every figure that any of the runs has, since a button that only one of them saw is a difference too. */
static json_t *differences_json(const json_t *documents, size_t baseline)
{
	json_t *differences = json_object();
	const json_t *run;
	size_t i;

	json_array_foreach(documents, i, run) {
		for (struct figure_walk walk = { run }; figures_next(&walk);) {
			if (figures_is_subject(run, walk.info->section) && !json_at(differences, walk.path))
				json_put(differences, walk.path, difference_json(documents, baseline, &walk));
		}
	}
	return differences;
}

/* Why a run's median can have no interval, or NULL. */
static const char *flaw(const json_t *run, const struct bootstrap *bootstrap)
{
	if (json_text_is(run, "status", status_term(STATUS_COARSE_CLOCK)->key))
		return N_("the clock is too coarse");
	if (bootstrap->units > 0)
		return NULL;
	return json_text_is(run, "kind", "latency") ? N_("it needs 5 samples in each run")
	                                            : N_("it needs 100 intervals in each run");
}

static json_t *interval_json(const json_t *documents, const struct bootstrap *bootstraps, size_t baseline,
                             size_t index)
{
	const char *why = flaw(json_array_get(documents, baseline), &bootstraps[baseline]);

	if (!why)
		why = flaw(json_array_get(documents, index), &bootstraps[index]);
	if (why)
		return json_pack("{sn sn sn sn ss}", "delta", "low", "high", "clear", "why", why);

	struct bootstrap_difference difference =
		bootstrap_difference(&bootstraps[baseline], &bootstraps[index]);

	return json_pack("{sf sf sf sb sn}", "delta", difference.delta, "low", difference.low, "high",
	                 difference.high, "clear", difference.clear, "why");
}

static json_t *median_json(const json_t *documents, const struct bootstrap *bootstraps, size_t baseline,
                           uint64_t seed)
{
	enum metric metric;

	if (!compare_median_metric(json_array_get(documents, 0), &metric))
		return json_null();

	json_t *intervals = json_array();

	for (size_t i = 0; i < json_array_size(documents); i++)
		json_array_append_new(intervals, i == baseline
		                                         ? json_null()
		                                         : interval_json(documents, bootstraps, baseline, i));
	return json_pack("{ss ss ss si si sI so}", "metric", metric_info(metric)->path, "unit",
	                 metric_info(metric)->unit, "method",
	                 metric == METRIC_LATENCY_MEDIAN_MS ? "bootstrap" : "block_bootstrap",
	                 "confidence_pct", BOOTSTRAP_CONFIDENCE_PCT, "resamples", BOOTSTRAP_RESAMPLES, "seed",
	                 (json_int_t)seed, "intervals", intervals);
}

json_t *compare_json(const json_t *documents, const struct bootstrap *bootstraps, size_t baseline,
                     uint64_t seed)
{
	bool demo = false;

	for (size_t i = 0; i < json_array_size(documents); i++)
		demo |= json_is_true(json_at(json_array_get(documents, i), "demo"));
	return json_pack("{si so sb sI so so so so so so}", "schema", DOCUMENT_SCHEMA, "kind",
	                 json_text(json_text_at(documents, "0.kind")), "demo", demo, "baseline",
	                 (json_int_t)baseline, "runs", runs_json(documents), "warnings",
	                 compare_warnings(documents), "median",
	                 median_json(documents, bootstraps, baseline, seed), "differences",
	                 differences_json(documents, baseline), "conditions", compare_conditions(documents),
	                 "repeatability", repeat_json(documents));
}
