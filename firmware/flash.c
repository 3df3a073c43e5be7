#include "flash.h"

#include <stdlib.h>

enum {
	STILL_MS = 1000,
	SETTLING_MS = FLASH_RISE_MS + FLASH_BASELINE_MS,
	DISTURBANCE_MS = 500,
	SMOOTHING = 16,
	SHOTS = 3,
	/* Counts above the noise, so that a very quiet scene does not make every stir a flash. */
	MARGIN = 12,
	/* Later flashes may be weaker than any that was learnt from, and may start in a trough of flicker. */
	SHOT_DIVISOR = 3,
};

static int16_t larger(int16_t a, int16_t b)
{
	return (int16_t)(a > b ? a : b);
}

static int16_t smaller(int16_t a, int16_t b)
{
	return (int16_t)(a < b ? a : b);
}

void flash_start(struct flash *flash, uint16_t level)
{
	for (uint8_t i = 0; i < (uint8_t)FLASH_HISTORY_MS; i++)
		flash->history[i] = level;
	flash->smoothed = level * SMOOTHING;
	flash->baseline_sum = level * FLASH_BASELINE_MS;
	flash->stage = FLASH_STILL;
	flash->still_left_ms = STILL_MS;
	flash->shots = 0;
}

void flash_disturb(struct flash *flash)
{
	flash->still_left_ms = STILL_MS + DISTURBANCE_MS;
}

static struct flash_change change_to(const struct flash *flash, uint16_t level)
{
	return (struct flash_change){ (int16_t)((int16_t)level - flash->baseline),
		                      (int16_t)((int16_t)level - flash->earlier) };
}

static void raise_peak(struct flash *flash, int excursion, int rise)
{
	flash->peak.excursion = larger(flash->peak.excursion, (int16_t)excursion);
	flash->peak.rise = larger(flash->peak.rise, (int16_t)rise);
}

void flash_feed(struct flash *flash, uint16_t level)
{
	flash->smoothed += level - flash->smoothed / SMOOTHING;
	if (flash->stage == FLASH_STILL) {
		struct flash_change change = change_to(flash, level);

		raise_peak(flash, abs(change.excursion), abs(change.rise));
	}
}

static uint16_t level_ago(const struct flash *flash, uint8_t ms)
{
	return flash->history[(uint8_t)(flash->newest - ms) % FLASH_HISTORY_MS];
}

static void roll(struct flash *flash)
{
	flash->history[++flash->newest % FLASH_HISTORY_MS] = flash->smoothed / SMOOTHING;

	/* Readings come up to 1 ms after this tick, so the rise never spans more than it should. */
	uint16_t earlier = level_ago(flash, FLASH_RISE_MS - 1);

	flash->baseline_sum += earlier - level_ago(flash, FLASH_RISE_MS - 1 + FLASH_BASELINE_MS);
	flash->baseline = (int16_t)(flash->baseline_sum / FLASH_BASELINE_MS);
	flash->earlier = (int16_t)earlier;
}

/* Once a millisecond, which leaves each reading only two comparisons. */
static void set_bounds(struct flash *flash)
{
	bool either_way = flash->stage != FLASH_READY;

	flash->upper = INT16_MAX;
	flash->lower = INT16_MIN;
	if (either_way || flash->rising)
		flash->upper = larger((int16_t)(flash->baseline + flash->least.excursion),
		                      (int16_t)(flash->earlier + flash->least.rise));
	if (either_way || !flash->rising)
		flash->lower = smaller((int16_t)(flash->baseline - flash->least.excursion),
		                       (int16_t)(flash->earlier - flash->least.rise));
}

/* One second does not show the worst that noise can do, hence half as much again. */
static int16_t clear_of(int16_t noise)
{
	return (int16_t)(noise + noise / 2 + MARGIN);
}

static bool study_stillness(struct flash *flash)
{
	/* Until the history is full, the baseline is one reading, taken anywhere in the flicker. */
	if (--flash->still_left_ms >= STILL_MS - SETTLING_MS)
		flash->peak = (struct flash_change){ 0 };
	if (flash->still_left_ms)
		return false;
	flash->least = (struct flash_change){ clear_of(flash->peak.excursion), clear_of(flash->peak.rise) };
	flash->stage = FLASH_LEARNING;
	return true;
}

bool flash_tick(struct flash *flash)
{
	bool studied = flash->stage == FLASH_STILL && study_stillness(flash);

	roll(flash);
	set_bounds(flash);
	return studied;
}

bool flash_is_seen(const struct flash *flash, uint16_t level)
{
	return (int16_t)level >= flash->upper || (int16_t)level <= flash->lower;
}

/* The first edge gives the direction: the flash's end is as large a change the other way. */
void flash_begin_shot(struct flash *flash, uint16_t level)
{
	flash->shot_is_rising = (int16_t)level >= flash->upper;
	flash->peak = (struct flash_change){ 0 };
	flash_follow_shot(flash, level);
}

void flash_follow_shot(struct flash *flash, uint16_t level)
{
	struct flash_change change = change_to(flash, level);

	if (flash->shot_is_rising)
		raise_peak(flash, change.excursion, change.rise);
	else
		raise_peak(flash, -change.excursion, -change.rise);
}

static void become_ready(struct flash *flash)
{
	int16_t rise = larger(flash->least.rise, (int16_t)(flash->weakest.rise / SHOT_DIVISOR));

	flash->least.excursion =
		larger(flash->least.excursion, (int16_t)(flash->weakest.excursion / SHOT_DIVISOR));
	/* Up to whole counts a millisecond, so that the slope the host is told is the one in use. */
	flash->least.rise = (int16_t)((rise + FLASH_RISE_MS - 1) / FLASH_RISE_MS * FLASH_RISE_MS);
	flash->stage = FLASH_READY;
	set_bounds(flash);
}

void flash_end_shot(struct flash *flash)
{
	/* Of two shots that disagree one was no flash, so the count begins again. */
	if (!flash->shots || flash->shot_is_rising != flash->rising) {
		flash->shots = 0;
		flash->rising = flash->shot_is_rising;
		flash->weakest = flash->peak;
	}
	flash->weakest.excursion = smaller(flash->weakest.excursion, flash->peak.excursion);
	flash->weakest.rise = smaller(flash->weakest.rise, flash->peak.rise);
	if (++flash->shots == SHOTS)
		become_ready(flash);
}
