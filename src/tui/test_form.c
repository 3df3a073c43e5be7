#include "base/clock.h"
#include "base/i18n.h"
#include "base/text.h"
#include "tui/app.h"
#include "tui/forms.h"

enum {
	FIELD_DURATION,
	FIELD_NAME,
	FIELD_GRAB,
	FIELD_CSTATES,
	FIELD_SAVE,
};

static void submit(struct app *app)
{
	struct field *fields = app->form.fields;
	const char *duration = text_trim(fields[FIELD_DURATION].value);
	int64_t duration_us = app->request.duration_us;
	struct error error;

	if (*duration &&
	    (!clock_parse_duration(duration, &duration_us) || duration_us > REPORT_SPAN_MAX_US)) {
		error_describe(&error, _("'%s' is not a time above zero and up to 7d"), duration);
		error_remedy(&error, _("Write it like 10s, 2m or 8h, or leave it empty."));
		form_refuse(app, FIELD_DURATION, &error);
		return;
	}
	app->tester.until_stopped = !*duration;
	app->request.duration_us = duration_us;
	TEXT_COPY(app->run_name, text_trim(fields[FIELD_NAME].value));
	app->request.grab = (enum grab_policy)fields[FIELD_GRAB].choice;
	app->request.hold_cstates = fields[FIELD_CSTATES].choice;
	app->request.save = fields[FIELD_SAVE].choice;
	form_close(app);
}

void test_form_open(struct app *app)
{
	static const char *const grabs[] = { [GRAB_MICE] = N_("yes, unless it has keys"),
		                             [GRAB_ALWAYS] = N_("always"),
		                             [GRAB_NEVER] = N_("never"),
		                             NULL };
	static const char *const no_yes[] = { N_("no"), N_("yes"), NULL };
	struct form *form = &app->form;
	char duration[CLOCK_TEXT_SIZE] = "";

	if (!app->tester.until_stopped)
		TEXT_FORMAT(duration, "%.10gs", us_to_s(app->request.duration_us));
	form_open(app, _("The next run"), submit);
	form_add_text(form, _("Duration"), duration, _("From the first report: 10s, 2m, 8h"));
	TEXT_COPY(form->fields[FIELD_DURATION].placeholder, _("until Space stops it"));
	form_add_text(form, _("Name"), app->run_name, _("Shown in History in place of the mouse's name"));
	form_add_choice(form, _("Grab the mouse"), grabs, (int)app->request.grab,
	                _("A grab keeps the pointer still during the run. Left and Right change it"));
	form_add_choice(form, _("Hold C-states"), no_yes, app->request.hold_cstates,
	                _("Keeps the CPU out of deep sleep, which delays timestamps. Needs root"));
	form_add_choice(form, _("Save"), no_yes, app->request.save,
	                _("Whether the run goes to the archive. Left and Right change it"));
}
