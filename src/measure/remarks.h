/*
 * What a result says in words. A finding is a pattern worth retesting; a note only explains. Each has a
 * stable code, and a template whose {names} stand for its values, so that an archived remark can be shown
 * in any language.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum remark_code {
	REMARK_BELOW_EXPECTED,
	REMARK_BELOW_REQUESTED,
	REMARK_HAND_PAUSED,
	REMARK_MOVE_FASTER,
	REMARK_TOO_SHORT,
	REMARK_COARSE_CLOCK,
	REMARK_OVERRUN,
	REMARK_UNPLUGGED,
	REMARK_TIME_BACKWARDS,
	REMARK_CRASHED,
	REMARK_NO_INPUT,
	REMARK_NO_MOTION,
	REMARK_TIMES_ONLY,
	REMARK_FILE_WARNING,
	REMARK_OTHER_READERS,
	REMARK_SUSPENDED,
	REMARK_CAN_SUSPEND,
	REMARK_NO_USB_INPUT,
	REMARK_POLICY_UNKNOWN,
	REMARK_WOKE,
	REMARK_RESET,
	REMARK_DISCONNECTED,
	REMARK_SAMPLED,
	REMARK_TRACE_LOST,
	REMARK_NEVER_SUSPENDED,
	REMARK_TEST_FAILED,
	REMARK_TEST_UNFINISHED,
	REMARK_MISALIGNED,
	REMARK_OUT_OF_RANGE,
	REMARK_NO_CLICKS,
	REMARK_FEW_SAMPLES,
	REMARK_PROBE_LOST,
	REMARK_UNCALIBRATED,
	REMARK_OLD_FIRMWARE,
	REMARK_LIGHT_UNCALIBRATED,
	REMARK_FLICKER,
	REMARK_INVERTED_SENSOR,
	REMARK_REMOTE_TARGET,
	REMARK_PHOTORESISTOR,
	REMARK_FLASH_ANIMATION,
#define REMARK_NAMES
#include "measure/rows_buttons.inc"
#include "measure/rows_gaps.inc"
#include "measure/rows_motion.inc"
#include "measure/rows_wheel.inc"
#undef REMARK_NAMES
	REMARK_CODE_COUNT,
};

struct remark_info {
	const char *code;
	const char *template;
	bool is_finding;
};

#define REMARK_VALUES_MAX 4

/* Text if `text` is not empty, else a number. The values end at the first with no name. */
struct remark_value {
	const char *name;
	double number;
	char text[256];
};

struct remark {
	enum remark_code code;
	struct remark_value values[REMARK_VALUES_MAX];
};

const struct remark_info *remark_info(enum remark_code code);

/* NULL for a code from a later version. */
const struct remark_info *remark_info_by_code(const char *code);
