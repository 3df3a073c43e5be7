#include <math.h>

#include "base/i18n.h"
#include "base/text.h"
#include "report/details.h"

#define TIME_END_COLUMN 12
#define LENGTH_END_COLUMN 24
#define KIND_COLUMN 27
#define LIBINPUT_COLUMN 44

static json_t *openings_json(const struct contact *contact)
{
	json_t *list = json_array();

	for (size_t i = 0; i < contact_listed_count(contact); i++) {
		const struct contact_opening *opening = contact_listed(contact, i);

		json_array_append_new(list,
		                      json_pack("{sf sf ss sb}", "at_s", us_to_s(opening->start_us),
		                                "open_ms", us_to_ms(opening->end_us - opening->start_us),
		                                "kind", opening_term(opening->kind)->key,
		                                "hidden_by_libinput", opening->hidden));
	}
	return list;
}

void buttons_details_json(json_t *figures, const struct analysis *analysis)
{
	for (int button = 0; button < REPORT_BUTTONS; button++) {
		json_t *member = json_object_get(json_at(figures, "buttons"), button_key(button));
		struct contact contact;

		/* Where the counts are withheld, so is the list. */
		if (isnan(json_number_at(member, "dropouts")))
			continue;
		buttons_contact(analysis_buttons(analysis), button, analysis_end_us(analysis), &contact);
		json_put(member, "openings", openings_json(&contact));
	}
}

static void write_opening(struct layout *layout, const json_t *opening)
{
	char number[32];

	TEXT_FORMAT(number, "%.3f s", json_number_at(opening, "at_s"));
	layout_right(layout, TIME_END_COLUMN, number);
	TEXT_FORMAT(number, "%.1f ms", json_number_at(opening, "open_ms"));
	layout_right(layout, LENGTH_END_COLUMN, number);
	layout_tab(layout, KIND_COLUMN);
	for (enum opening_kind kind = 0; kind < OPENING_KIND_COUNT; kind++) {
		if (json_text_is(opening, "kind", opening_term(kind)->key))
			layout_put(layout, "%s", _(opening_term(kind)->label));
	}
	layout_tab(layout, LIBINPUT_COLUMN);
	layout_wrap(layout, "%s",
	            json_is_true(json_at(opening, "hidden_by_libinput")) ? _("libinput would hide it")
	                                                                 : _("libinput would pass it on"));
}

void buttons_details_write(struct layout *layout, const json_t *document)
{
	const json_t *member, *opening;
	const char *key;
	size_t i;

	json_object_foreach(json_at(document, "buttons"), key, member) {
		const json_t *openings = json_at(member, "openings");
		char title[256];

		if (json_array_size(openings) == 0)
			continue;
		TEXT_FORMAT(title, _("Latest openings of the %s button: when, and for how long"), _(key));
		layout_heading(layout, title);
		json_array_foreach(openings, i, opening)
			write_opening(layout, opening);
	}
}
