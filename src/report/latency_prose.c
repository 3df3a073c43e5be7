#include "report/latency_prose.h"

#include <math.h>

#include "base/i18n.h"
#include "base/text.h"

#define SAMPLE_COLUMNS 9

void latency_prose_sample(char out[WORDING_SHORT_SIZE], const struct latency_sample *sample)
{
	text_format(out, WORDING_SHORT_SIZE, "%.3f ms", sample->ms);
	if (!isnan(sample->error_bound_ms) && !sample->light.present)
		text_append(out, WORDING_SHORT_SIZE, " +/-%.3f", sample->error_bound_ms);
	if (sample->flag != LATENCY_PLAIN)
		text_append(out, WORDING_SHORT_SIZE, " (%s)", _(latency_flag_term(sample->flag)->label));
}

static void write_attempts(struct layout *layout, const json_t *section)
{
	if (json_number_at(section, "missed") > 0)
		layout_heading(layout, _("Attempts that gave no sample"));
	for (enum latency_miss miss = 0; miss < MISS_COUNT; miss++) {
		double count = json_number_at(json_at(section, "attempts"), latency_miss_term(miss)->key);

		if (count > 0) {
			layout_put(layout, "  %4.0f  ", count);
			layout_wrap(layout, "%s", _(latency_miss_term(miss)->label));
		}
	}
}

void latency_prose_write(struct layout *layout, const json_t *section)
{
	const json_t *samples = json_at(section, "samples"), *sample;
	size_t i;

	write_attempts(layout, section);
	if (json_array_size(samples) == 0)
		return;
	layout_heading(layout, _("Samples in ms; o marks an outlier, and ! a flagged one"));
	json_array_foreach(samples, i, sample) {
		bool flagged = json_is_string(json_at(sample, "flag"));

		if (layout->column + SAMPLE_COLUMNS > layout->width)
			layout_newline(layout);
		layout_put(layout, " %7.3f%c", json_number_at(sample, "ms"),
		           flagged                                    ? '!'
		           : json_is_true(json_at(sample, "outlier")) ? 'o'
		                                                      : ' ');
	}
	layout_newline(layout);
}

const char *latency_prose_title(const json_t *document)
{
	for (enum latency_mode mode = 0; mode < LATENCY_MODE_COUNT; mode++) {
		if (json_text_is(document, "latency.mode", latency_mode_term(mode)->key))
			return _(latency_mode_term(mode)->label);
	}
	return _(section_info(SECTION_LATENCY)->label);
}
