/* The calibration of version 1.x: 50 round trips, from which comes an offset for every LAT. */
#pragma once

#include "line.h"
#include "statistics.h"

enum {
	CALIBRATION_DEFAULT_US = 500
};

enum calibration_stage {
	CALIBRATION_OFF,
	CALIBRATION_AWAITING_HOST,
	CALIBRATION_PAUSING,
	CALIBRATION_AWAITING_ECHO,
};

struct calibration {
	enum calibration_stage stage;
	uint16_t left_ms;
	uint8_t pings;
	struct stamp pinged_at;
	int32_t offset_us;
	struct statistics round_trips;
};

void calibration_start(struct calibration *calibration, struct line *line);

/* Until the stage is CALIBRATION_OFF again, it gets every byte, and a tick each millisecond. */
void calibration_receive(struct calibration *calibration, struct line *line, uint8_t byte);
void calibration_tick(struct calibration *calibration, struct line *line);
