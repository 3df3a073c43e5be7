#include "measure/buttons.h"

#include <math.h>
#include <stdlib.h>

#include "base/macros.h"
#include "base/memory.h"

/* The kernel releases what is held as it removes a device, and we notice the removal within this time. */
#define UNPLUG_NOTICE_US (250 * US_PER_MS)

struct buttons {
	struct thresholds thresholds;
	struct contact_limits limits;
	enum phase phase;
	struct contact_counts before_phase[REPORT_BUTTONS];
	int latest_pressed;
	uint64_t edge_count;
	uint64_t suspect_edges; /* the releases of the latest frame, if it had no press */
	struct edge edges[BUTTONS_EDGES];
	struct contact contacts[REPORT_BUTTONS];
};

const char *button_key(int button)
{
	static const char *const keys[REPORT_BUTTONS] = {
		N_("left"), N_("right"), N_("middle"), N_("side"), N_("extra"), N_("forward"),
		N_("back"), N_("task"),  "button9",    "button10", "button11",  "button12",
		"button13", "button14",  "button15",   "button16",
	};

	return keys[button];
}

const struct term *opening_term(enum opening_kind kind)
{
	static const struct term terms[OPENING_KIND_COUNT] = {
		[OPENING_PRESS_BOUNCE] = { "press_bounce", N_("press bounce") },
		[OPENING_RELEASE_BOUNCE] = { "release_bounce", N_("release bounce") },
		[OPENING_DROPOUT] = { "dropout", N_("dropout") },
	};

	return &terms[kind];
}

static int64_t threshold_us(const struct buttons *buttons, enum threshold threshold)
{
	return llround(buttons->thresholds.value[threshold] * US_PER_MS);
}

static void set_phase(struct buttons *buttons, enum phase phase)
{
	buttons->phase = phase;
	buttons->limits = (struct contact_limits){
		.bounce_us = threshold_us(buttons, THRESHOLD_BOUNCE_MS),
		/* Where we asked for double-clicks, a heavy one must not pass for a dropout. */
		.dropout_us = phase == PHASE_DOUBLE_CLICK ? 0 : threshold_us(buttons, THRESHOLD_DROPOUT_MS),
		.dropout_hold_us = threshold_us(buttons, THRESHOLD_DROPOUT_HOLD_MS),
		.double_click_us = threshold_us(buttons, THRESHOLD_DOUBLE_CLICK_MS),
	};
}

struct buttons *buttons_new(const struct analysis_setup *setup)
{
	struct buttons *buttons = mem_alloc(1, sizeof *buttons);

	buttons->thresholds = setup->thresholds;
	set_phase(buttons, PHASE_NONE);
	return buttons;
}

void buttons_free(struct buttons *buttons)
{
	free(buttons);
}

static void log_edge(struct buttons *buttons, int button, enum edge_kind kind, int64_t time_us,
                     int64_t since_us)
{
	buttons->edges[buttons->edge_count++ % BUTTONS_EDGES] =
		(struct edge){ time_us, since_us, button, kind };
}

/* Edges may be missing since the button's latest one. */
static void lose_track(struct buttons *buttons, int button, int64_t time_us)
{
	struct contact *contact = &buttons->contacts[button];

	if (contact->state == CONTACT_DOWN)
		log_edge(buttons, button, EDGE_LOST, time_us, -1);
	contact_end(contact, &buttons->limits, contact->down_us);
}

static void press(struct buttons *buttons, int button, int64_t time_us)
{
	struct contact *contact = &buttons->contacts[button];

	if (contact->state == CONTACT_DOWN)
		lose_track(buttons, button, time_us);
	log_edge(buttons, button, EDGE_PRESS, time_us,
	         contact->state == CONTACT_UP ? time_us - contact->up_us : -1);
	contact_press(contact, &buttons->limits, time_us);
	buttons->latest_pressed = button;
}

static void release(struct buttons *buttons, int button, int64_t time_us)
{
	struct contact *contact = &buttons->contacts[button];

	if (contact->state != CONTACT_DOWN)
		return;
	log_edge(buttons, button, EDGE_RELEASE, time_us, time_us - contact->down_us);
	contact_release(contact, time_us);
}

static void add_frame(struct buttons *buttons, const struct report *report, int64_t time_us)
{
	uint64_t edges_before = buttons->edge_count;

	for (int button = 0; (report->pressed | report->released) >> button; button++) {
		bool released = report->released >> button & 1, was_held = buttons_held(buttons, button);

		/* A frame with both edges of a button does not keep their order, but the state implies it. */
		if (released && was_held)
			release(buttons, button, time_us);
		if (report->pressed >> button & 1)
			press(buttons, button, time_us);
		if (released && !was_held)
			release(buttons, button, time_us);
	}
	buttons->suspect_edges = report->pressed ? 0 : buttons->edge_count - edges_before;
}

static void unplug(struct buttons *buttons, int64_t time_us)
{
	for (uint64_t age = 0; age < buttons->suspect_edges; age++) {
		struct edge *edge = &buttons->edges[(buttons->edge_count - 1 - age) % BUTTONS_EDGES];

		if (time_us - edge->time_us > UNPLUG_NOTICE_US)
			break;
		contact_unrelease(&buttons->contacts[edge->button]);
		contact_end(&buttons->contacts[edge->button], &buttons->limits, edge->time_us);
		edge->kind = EDGE_LOST;
		edge->since_us = -1;
	}
}

static void break_stream(struct buttons *buttons, int64_t time_us)
{
	for (int button = 0; button < REPORT_BUTTONS; button++)
		lose_track(buttons, button, time_us);
	buttons->suspect_edges = 0;
}

static struct contact_counts counts_at(const struct buttons *buttons, int button, int64_t now_us)
{
	struct contact contact;

	if (!buttons_used(buttons, button))
		return (struct contact_counts){ 0 };
	buttons_contact(buttons, button, now_us, &contact);
	return contact.counts;
}

void buttons_add(struct buttons *buttons, const struct report *report, int64_t time_us)
{
	switch ((enum report_kind)report->kind) {
	case REPORT_FRAME:
		/* What follows an overrun may be a reader's catching up, stamped with the time of that. */
		if (!(report->flags & REPORT_PARTIAL))
			add_frame(buttons, report, time_us);
		break;
	case REPORT_UNPLUG:
		unplug(buttons, time_us);
		break_stream(buttons, time_us);
		break;
	case REPORT_OVERRUN:
	case REPORT_CUT:
		break_stream(buttons, time_us);
		break;
	case REPORT_PHASE:
		for (int button = 0; button < REPORT_BUTTONS; button++)
			buttons->before_phase[button] = counts_at(buttons, button, time_us);
		set_phase(buttons, phase_of(report));
		break;
	case REPORT_STOP:
	case REPORT_SUSPENDED:
	case REPORT_RESUMED:
		break;
	}
}

int buttons_progress(const struct buttons *buttons, int64_t now_us)
{
	int64_t done = 0;

	for (int button = 0; button < REPORT_BUTTONS; button++) {
		struct contact_counts now = counts_at(buttons, button, now_us);
		const struct contact_counts *before = &buttons->before_phase[button];

		if (buttons->phase == PHASE_DOUBLE_CLICK)
			done += (int64_t)now.double_clicks - (int64_t)before->double_clicks;
		else if (buttons->phase == PHASE_DRAG)
			done += (int64_t)now.drags - (int64_t)before->drags;
		else if (button == buttons->latest_pressed) /* each button has its own clicks to do */
			done += (int64_t)now.clicks - (int64_t)before->clicks;
	}
	return (int)CLAMP(done, 0, INT32_MAX);
}

bool buttons_held(const struct buttons *buttons, int button)
{
	return buttons->contacts[button].state == CONTACT_DOWN;
}

bool buttons_used(const struct buttons *buttons, int button)
{
	return buttons->contacts[button].counts.presses > 0;
}

bool buttons_any_held(const struct buttons *buttons)
{
	for (int button = 0; button < REPORT_BUTTONS; button++) {
		if (buttons_held(buttons, button))
			return true;
	}
	return false;
}

void buttons_contact(const struct buttons *buttons, int button, int64_t now_us, struct contact *out)
{
	*out = buttons->contacts[button];
	contact_end(out, &buttons->limits, now_us);
}

const struct edge *buttons_edge(const struct buttons *buttons, size_t age)
{
	if (age >= MIN(buttons->edge_count, BUTTONS_EDGES))
		return NULL;
	return &buttons->edges[(buttons->edge_count - 1 - age) % BUTTONS_EDGES];
}

const struct thresholds *buttons_thresholds(const struct buttons *buttons)
{
	return &buttons->thresholds;
}
