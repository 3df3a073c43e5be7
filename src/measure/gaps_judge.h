/* Gives each gap in a block of reports its cause. Only gaps.c needs this. */
#pragma once

#include "measure/gaps_ledger.h"
#include "measure/thresholds.h"

#define BLOCK_INTERVALS 4096
/* Reports on each side of a gap that show whether the motion was steady. */
#define SIDE_REPORTS 4
#define EPISODE_GAPS 64

/* All but the first two are about the interval that ends at the report. */
enum beat_flag {
	BEAT_FAST = 1 << 0,
	BEAT_TIME_ONLY = 1 << 1,
	BEAT_FAST_INTERVAL = 1 << 2, /* unbroken, short of a pause, and between two fast reports */
	BEAT_LEFT_OUT = 1 << 3,      /* there is none, or the clock stepped in it */
	BEAT_OVERRUN = 1 << 4,
	BEAT_SUSPENDED = 1 << 5,
	BEAT_NEW_LEVEL = 1 << 6,
};

/* A motion report. */
struct beat {
	int64_t time_us, interval_us;
	int32_t dx, dy;
	unsigned flags; /* enum beat_flag */
};

/* Steady gaps whose cause depends on whether the reports after them catch up. */
struct episode {
	size_t count;
	struct gap gaps[EPISODE_GAPS];
	double debt_us, added_us;
	int calm; /* ordinary intervals in a row */
};

/* Start from all zeros, but for the thresholds. It may be copied. */
struct judge {
	struct thresholds thresholds;
	double period_us; /* 0 until a block has had enough fast motion */
	bool in_spike;
	struct episode episode;
	struct gap_ledger ledger;
};

/*
 * Judges `count` beats, BLOCK_INTERVALS at most. It reads SIDE_REPORTS beats before and after them, which
 * are all zeros where the stream has none.
 */
void judge_block(struct judge *judge, const struct beat *beats, size_t count);

/* After the last block. */
void judge_close(struct judge *judge);
