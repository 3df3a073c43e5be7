#include "measure/wheel.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "base/memory.h"

/* A finger turns this many notches at least before it has to take a new grip. */
#define STROKE_EVENTS_MIN 3

static const struct wheel_task tasks[] = {
	{ "up", PHASE_SCROLL_UP, WHEEL_VERTICAL, WHEEL_UP, .steady = true },
	{ "down", PHASE_SCROLL_DOWN, WHEEL_VERTICAL, WHEEL_DOWN, .steady = true },
	{ "left", PHASE_SCROLL_LEFT, WHEEL_HORIZONTAL, WHEEL_DOWN },
	{ "right", PHASE_SCROLL_RIGHT, WHEEL_HORIZONTAL, WHEEL_UP },
	{ "notches", PHASE_NOTCHES, WHEEL_VERTICAL, WHEEL_DOWN },
};

/* One axis of a report, and where it is counted. */
struct turn {
	int64_t time_us;
	int32_t detents, hires;
	struct wheel_track *track;
	struct wheel_phase *phase; /* NULL outside a phase about this axis */
};

static int64_t threshold_us(const struct analysis_setup *setup, enum threshold threshold)
{
	return llround(setup->thresholds.value[threshold] * US_PER_MS);
}

struct wheel *wheel_new(const struct analysis_setup *setup)
{
	struct wheel *wheel = mem_alloc(1, sizeof *wheel);

	wheel->limit_us[WHEEL_REVERSAL] = threshold_us(setup, THRESHOLD_WHEEL_REVERSAL_MS);
	wheel->limit_us[WHEEL_IRREGULAR_GAP] = threshold_us(setup, THRESHOLD_WHEEL_GAP_MS);
	wheel->limit_us[WHEEL_BURST] = threshold_us(setup, THRESHOLD_WHEEL_BURST_MS);
	wheel->pause_us = threshold_us(setup, THRESHOLD_WHEEL_PAUSE_MS);
	wheel->hesitations_min = llround(ceil(setup->thresholds.value[THRESHOLD_WHEEL_MIN_HESITATIONS]));
	return wheel;
}

void wheel_free(struct wheel *wheel)
{
	free(wheel);
}

static struct wheel_phase *open_phase(struct wheel *wheel)
{
	struct wheel_phase *latest = wheel->phase_count ? &wheel->phases[wheel->phase_count - 1] : NULL;

	return latest && latest->open ? latest : NULL;
}

static struct wheel_counts *slice_at(struct wheel_track *track, int64_t time_us)
{
	int64_t index = time_us / WHEEL_SLICE_US;
	struct wheel_slice *slice = &track->slices[index % WHEEL_SLICES];

	if (slice->index != index)
		*slice = (struct wheel_slice){ .index = index };
	return &slice->counts;
}

const struct wheel_counts *wheel_slice(const struct wheel_track *track, int64_t index)
{
	if (index < 0 || track->slices[index % WHEEL_SLICES].index != index)
		return NULL;
	return &track->slices[index % WHEEL_SLICES].counts;
}

static enum wheel_way way_of(int32_t value)
{
	return value > 0 ? WHEEL_UP : WHEEL_DOWN;
}

static void count_turn(struct wheel_counts *counts, const struct turn *turn)
{
	counts->events[way_of(turn->detents)] += turn->detents != 0;
	counts->detents[way_of(turn->detents)] += llabs(turn->detents);
	counts->hires[way_of(turn->hires)] += llabs(turn->hires);
}

static void count_pattern(const struct turn *turn, enum wheel_pattern pattern, int64_t time_us)
{
	int64_t *count = &turn->track->counts.patterns[pattern];

	if (pattern == WHEEL_REVERSAL && *count < WHEEL_REVERSALS_LISTED)
		turn->track->reversals_us[*count] = time_us;
	++*count;
	slice_at(turn->track, time_us)->patterns[pattern]++;
	if (turn->phase)
		turn->phase->counts.patterns[pattern]++;
}

/* An event in the direction of the one before it. */
static void follow_on(const struct wheel *wheel, const struct turn *turn, int64_t interval_us)
{
	struct wheel_history *history = &turn->track->history;

	if (interval_us <= wheel->limit_us[WHEEL_IRREGULAR_GAP]) {
		history->stroke++;
		if (turn->phase) {
			turn->phase->brisk_intervals++;
			turn->phase->brisk_sum_us += interval_us;
		}
		return;
	}
	if (interval_us <= wheel->pause_us) {
		count_pattern(turn, WHEEL_IRREGULAR_GAP, turn->time_us - interval_us / 2);
		if (turn->phase && history->stroke < STROKE_EVENTS_MIN && !history->stroke_turned)
			turn->phase->early_gaps++;
	}
	history->stroke = 1;
	history->stroke_turned = false;
}

/*
 * A reversal shows one event later, when the direction changes a second time:
 *
 *   up  up  down  up  up      the down is a reversal
 *   up  up  down  down        a change of direction
 */
static void add_event(const struct wheel *wheel, const struct turn *turn)
{
	struct wheel_history *history = &turn->track->history;
	enum wheel_way way = way_of(turn->detents);
	int64_t interval_us = turn->time_us - history->time_us;

	if (history->stroke == 0) {
		*history = (struct wheel_history){ turn->time_us, way, .stroke = 1, .bunch = 1 };
		return;
	}

	bool turned_at_once = way != history->way && interval_us <= wheel->limit_us[WHEEL_REVERSAL];

	if (turned_at_once && history->turned_at_once)
		count_pattern(turn, WHEEL_REVERSAL, history->time_us);
	if (way == history->way) {
		follow_on(wheel, turn, interval_us);
	} else {
		history->stroke = 1;
		history->stroke_turned = true;
	}
	history->bunch = interval_us <= wheel->limit_us[WHEEL_BURST] ? history->bunch + 1 : 1;
	if (history->bunch == WHEEL_EVENTS_MIN)
		count_pattern(turn, WHEEL_BURST, turn->time_us);
	history->time_us = turn->time_us;
	history->way = way;
	history->turned_at_once = turned_at_once;
}

static void add_turn(struct wheel *wheel, enum wheel_axis axis, struct turn turn)
{
	struct wheel_phase *phase = open_phase(wheel);

	if (!turn.detents && !turn.hires)
		return;
	turn.track = &wheel->tracks[axis];
	turn.track->turned = true;
	wheel->active_us = turn.time_us;
	count_turn(&turn.track->counts, &turn);
	count_turn(slice_at(turn.track, turn.time_us), &turn);
	if (phase && phase->task->axis == axis) {
		turn.phase = phase;
		phase->active_us = turn.time_us;
		count_turn(&phase->counts, &turn);
	}
	if (turn.detents)
		add_event(wheel, &turn);
}

static void begin_phase(struct wheel *wheel, const struct report *mark, int64_t time_us)
{
	for (size_t i = 0; i < ARRAY_LEN(tasks); i++) {
		if (tasks[i].phase != phase_of(mark))
			continue;
		if (wheel->phase_count == WHEEL_PHASES_MAX)
			memmove(wheel->phases, wheel->phases + 1,
			        --wheel->phase_count * sizeof *wheel->phases);
		wheel->phases[wheel->phase_count++] =
			(struct wheel_phase){ &tasks[i], MAX(mark->dy, 1), time_us, time_us, .open = true };
	}
}

static void add_mark(struct wheel *wheel, const struct report *mark, int64_t time_us)
{
	struct wheel_phase *phase = open_phase(wheel);
	bool in_order = mark->kind == REPORT_PHASE || mark->kind == REPORT_STOP;

	if (mark->kind == REPORT_SUSPENDED || mark->kind == REPORT_RESUMED)
		return;
	for (enum wheel_axis axis = 0; axis < WHEEL_AXES; axis++)
		wheel->tracks[axis].history.stroke = 0;
	if (phase) {
		phase->interrupted |= !in_order;
		phase->open = !in_order;
		phase->end_us = time_us;
	}
	if (mark->kind == REPORT_PHASE)
		begin_phase(wheel, mark, time_us);
}

void wheel_add(struct wheel *wheel, const struct report *report, int64_t time_us)
{
	if (report->kind != REPORT_FRAME) {
		add_mark(wheel, report, time_us);
		return;
	}
	add_turn(wheel, WHEEL_VERTICAL, (struct turn){ time_us, report->wheel, report->wheel_hires });
	add_turn(wheel, WHEEL_HORIZONTAL, (struct turn){ time_us, report->hwheel, report->hwheel_hires });
}

int wheel_progress(const struct wheel *wheel, int64_t now_us)
{
	int64_t detents = wheel_both_ways(wheel->tracks[WHEEL_VERTICAL].counts.detents) +
	                  wheel_both_ways(wheel->tracks[WHEEL_HORIZONTAL].counts.detents);

	(void)now_us;
	if (wheel->phase_count > 0) {
		const struct wheel_phase *phase = &wheel->phases[wheel->phase_count - 1];

		detents = phase->counts.detents[phase->task->way];
	}
	return (int)MIN(detents, INT_MAX);
}

const char *wheel_phase_title(const char *key)
{
	const struct test_info *test = test_info(TEST_WHEEL);

	for (size_t i = 0; i < ARRAY_LEN(tasks); i++) {
		for (size_t step = 0; step < test->step_count; step++) {
			if (test->steps[step].phase == tasks[i].phase && strcmp(tasks[i].key, key) == 0)
				return test->steps[step].title;
		}
	}
	return NULL;
}
