/*
 * Finds a flash that another program draws. A reading is a flash when, in the learnt direction, it is both an
 * excursion away from the baseline and a rise away from the level of 8 ms ago. A slow change carries the
 * baseline along, and lacks the rise. The baseline is the mean of the 32 ms before those 8, so that a flash
 * does not lift its own.
 *
 *   OFF --F--> STILL --1 s--> LEARNING --three shots in one direction--> READY
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
	FLASH_RISE_MS = 8,
	FLASH_BASELINE_MS = 32,
	FLASH_HISTORY_MS = 64, /* a power of two that holds both */
	FLASH_FOLLOW_MS = 30,  /* from the start of a shot's flash, in which its peak is sought */
};

enum flash_stage {
	FLASH_OFF,
	FLASH_STILL,
	FLASH_LEARNING,
	FLASH_READY,
};

/* In counts. */
struct flash_change {
	int16_t excursion, rise;
};

struct flash {
	enum flash_stage stage;
	bool rising;
	uint8_t shots, newest;
	uint16_t still_left_ms;
	uint16_t smoothed; /* 16 times the level, over the last 16 readings or so */
	uint16_t baseline_sum;
	int16_t baseline, earlier;
	int16_t upper, lower; /* a reading at or beyond either is a flash */
	bool shot_is_rising;
	struct flash_change peak;    /* of the still scene, or of the shot being followed */
	struct flash_change weakest; /* of the shots so far */
	struct flash_change least;   /* that counts as a flash */
	uint16_t history[FLASH_HISTORY_MS];
};

/* Forgets all that was learnt. `level` is the present reading. */
void flash_start(struct flash *flash, uint16_t level);

/* A shot was fired in the stillness: the study begins again once its flash is over. */
void flash_disturb(struct flash *flash);

/* Unless it is off, it gets every reading, and a tick each millisecond: true when the stillness ends. */
void flash_feed(struct flash *flash, uint16_t level);
bool flash_tick(struct flash *flash);

bool flash_is_seen(const struct flash *flash, uint16_t level);

/* To learn from a shot: begin at the reading that was seen, follow the later ones, and end. */
void flash_begin_shot(struct flash *flash, uint16_t level);
void flash_follow_shot(struct flash *flash, uint16_t level);
void flash_end_shot(struct flash *flash);
