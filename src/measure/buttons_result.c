#include <math.h>

#include "base/macros.h"
#include "base/text.h"
#include "measure/buttons.h"
#include "measure/stats.h"

/* Clock steps that must fit into the bounce threshold. */
#define GRAINS_NEEDED 10

/* What the notes on the whole mouse are made from. */
struct summary {
	bool conclusive, bounced;
	uint64_t openings, past_libinput, brief_clicks;
	const char *quickest; /* the button with the shortest hold or gap */
	int64_t hold_us, gap_us;
};

static void remark_on(struct result *result, const char *key, struct remark remark)
{
	remark.values[0].name = "button";
	TEXT_COPY(remark.values[0].text, key);
	result_remark(result, &remark);
}

static void set_counts(struct result *result, const char *key, const struct contact_counts *counts)
{
	const struct {
		enum metric metric;
		uint64_t count;
	} figures[] = {
		{ METRIC_BUTTON_CLICKS, counts->clicks },
		{ METRIC_BUTTON_DOUBLE_CLICKS, counts->double_clicks },
		{ METRIC_BUTTON_PRESS_BOUNCES, counts->openings[OPENING_PRESS_BOUNCE] },
		{ METRIC_BUTTON_RELEASE_BOUNCES, counts->openings[OPENING_RELEASE_BOUNCE] },
		{ METRIC_BUTTON_DROPOUTS, counts->openings[OPENING_DROPOUT] },
		{ METRIC_BUTTON_PAST_LIBINPUT, counts->past_libinput },
	};

	for (size_t i = 0; i < ARRAY_LEN(figures); i++)
		result_set_of(result, figures[i].metric, key, (double)figures[i].count);
}

/* Sorts them. NAN if there are none. */
static double median_ms(struct lengths *lengths)
{
	size_t count = (size_t)MIN(lengths->count, CONTACT_RECENT);

	if (count == 0)
		return NAN;
	stats_sort(lengths->ms, count);
	return stats_percentile(lengths->ms, count, 0.5);
}

static void set_lengths(struct result *result, const char *key, struct contact *contact)
{
	const struct {
		enum metric metric;
		bool known;
		double ms;
		const char *why;
	} figures[] = {
		{ METRIC_BUTTON_HOLD_MIN_MS, contact->has_hold, us_to_ms(contact->shortest_hold_us),
		  N_("no press was seen to end") },
		{ METRIC_BUTTON_HOLD_MEDIAN_MS, contact->holds.count > 0, median_ms(&contact->holds),
		  N_("no click was seen to end") },
		{ METRIC_BUTTON_HOLD_MAX_MS, contact->holds.count > 0, us_to_ms(contact->longest_hold_us),
		  N_("no click was seen to end") },
		{ METRIC_BUTTON_GAP_MIN_MS, contact->has_gap, us_to_ms(contact->shortest_gap_us),
		  N_("it takes two presses in a row") },
		{ METRIC_BUTTON_GAP_MEDIAN_MS, contact->gaps.count > 0, median_ms(&contact->gaps),
		  N_("it takes two clicks in a row") },
	};

	for (size_t i = 0; i < ARRAY_LEN(figures); i++) {
		if (figures[i].known)
			result_set_of(result, figures[i].metric, key, figures[i].ms);
		else
			result_withhold_of(result, figures[i].metric, key, figures[i].why);
	}
}

static void add_findings(struct result *result, const char *key, const struct contact *contact)
{
	const uint64_t *openings = contact->counts.openings;

	if (openings[OPENING_PRESS_BOUNCE] || openings[OPENING_RELEASE_BOUNCE])
		remark_on(
			result, key,
			(struct remark){ REMARK_BOUNCE,
		                         { [1] = { "press_bounces", (double)openings[OPENING_PRESS_BOUNCE] },
		                           { "release_bounces", (double)openings[OPENING_RELEASE_BOUNCE] },
		                           { "clicks", (double)contact->counts.clicks } } });
	if (openings[OPENING_DROPOUT])
		remark_on(result, key,
		          (struct remark){ REMARK_DROPOUT,
		                           { [1] = { "dropouts", (double)openings[OPENING_DROPOUT] },
		                             { "longest_ms", us_to_ms(contact->longest_dropout_us) } } });
}

static void summarise(struct summary *summary, const char *key, const struct contact *contact)
{
	summary->openings += contact_opening_count(contact);
	summary->bounced |= contact_opening_count(contact) > contact->counts.openings[OPENING_DROPOUT];
	summary->past_libinput += contact->counts.past_libinput;
	summary->brief_clicks += contact->counts.brief_clicks;
	if (!contact->has_gap)
		return;
	if (!summary->quickest || MIN(contact->shortest_hold_us, contact->shortest_gap_us) <
	                                  MIN(summary->hold_us, summary->gap_us)) {
		summary->quickest = key;
		summary->hold_us = contact->shortest_hold_us;
		summary->gap_us = contact->shortest_gap_us;
	}
}

static void add_notes(struct result *result, const struct summary *summary, double bounce_ms)
{
	if (summary->past_libinput)
		RESULT_REMARK(result, REMARK_LIBINPUT_PASSES,
		              { { "passed", (double)summary->past_libinput },
		                { "seen", (double)summary->openings } });
	else if (summary->openings)
		RESULT_REMARK(result, REMARK_LIBINPUT_HIDES);
	if (summary->quickest)
		remark_on(result, summary->quickest,
		          (struct remark){
				  REMARK_DEBOUNCE_BOUND,
				  { [1] = { "hold_ms", us_to_ms(summary->hold_us) },
		                    { "gap_ms", us_to_ms(summary->gap_us) },
		                    { "bound_ms", us_to_ms(MIN(summary->hold_us, summary->gap_us)) } } });
	if (summary->bounced)
		RESULT_REMARK(result, REMARK_DOUBLE_CLICK_BUTTON);
	if (summary->brief_clicks)
		RESULT_REMARK(result, REMARK_BRIEF_CLICKS,
		              { { "bounce_ms", bounce_ms }, { "clicks", (double)summary->brief_clicks } });
}

static bool is_coarse(const struct buttons *buttons, const struct ending *ending)
{
	return us_to_ms(ending->grain_us) * GRAINS_NEEDED >
	       buttons_thresholds(buttons)->value[THRESHOLD_BOUNCE_MS];
}

static void add_button(const struct buttons *buttons, int button, const struct ending *ending,
                       struct summary *summary, struct result *result)
{
	double min_presses = buttons_thresholds(buttons)->value[THRESHOLD_MIN_PRESSES];
	const char *key = button_key(button);
	struct contact contact;

	buttons_contact(buttons, button, ending->stop_us, &contact);

	double presses = (double)contact.counts.presses;

	result->has_section[SECTION_BUTTONS] = true;
	result_set_of(result, METRIC_BUTTON_PRESSES, key, presses);
	summary->conclusive |= presses >= min_presses;
	if (presses < min_presses && ending->test == TEST_BUTTONS)
		remark_on(
			result, key,
			(struct remark){ REMARK_FEW_PRESSES,
		                         { [1] = { "min_presses", min_presses }, { "presses", presses } } });
	if (is_coarse(buttons, ending)) {
		for (enum metric metric = METRIC_BUTTON_CLICKS; metric <= METRIC_BUTTON_GAP_MEDIAN_MS;
		     metric++)
			result_withhold_of(result, metric, key, N_("the clock is too coarse"));
		return;
	}
	set_counts(result, key, &contact.counts);
	set_lengths(result, key, &contact);
	add_findings(result, key, &contact);
	summarise(summary, key, &contact);
}

void buttons_result(const struct buttons *buttons, const struct ending *ending, struct result *result)
{
	const double *thresholds = buttons_thresholds(buttons)->value;
	struct summary summary = { 0 };

	for (int button = 0; button < REPORT_BUTTONS; button++) {
		if (buttons_used(buttons, button))
			add_button(buttons, button, ending, &summary, result);
	}
	if (ending->test == TEST_BUTTONS || summary.openings)
		add_notes(result, &summary, thresholds[THRESHOLD_BOUNCE_MS]);
	if (ending->test != TEST_BUTTONS)
		return;
	if (!summary.conclusive)
		result_raise_status(result, STATUS_TOO_SHORT);
	if (!result->has_section[SECTION_BUTTONS]) {
		RESULT_REMARK(result, REMARK_NO_PRESSES,
		              { { "min_presses", thresholds[THRESHOLD_MIN_PRESSES] } });
	} else if (is_coarse(buttons, ending)) {
		result_raise_status(result, STATUS_COARSE_CLOCK);
		RESULT_REMARK(result, REMARK_COARSE_EDGES, { { "grain_us", (double)ending->grain_us } });
	}
}
