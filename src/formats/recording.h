/* Reads a recording in any known format as a stream of reports, in constant memory. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "measure/device.h"
#include "measure/report.h"

#define RECORDING_WARNINGS_MAX 4

/* `format` is known once the file is open, `device` by the first report, and the rest at its end. */
struct recording_info {
	const char *format; /* "evemu" or "csv" */
	struct device device;
	int64_t grain_us;      /* the finest decimal place written in a time, and 1 at least */
	int64_t last_event_us; /* the time of the last event of any kind, where the recording stops */
	size_t warning_count;
	char warnings[RECORDING_WARNINGS_MAX][256]; /* such as a cut-off last line; safe for a terminal */
};

struct recording;

/* Opens `path`, or standard input for "-", and recognises the format by content. */
int recording_open(const char *path, struct recording **out, struct error *error);

/*
 * Reads up to `capacity` reports, with times as the file has them. Returns their number, 0 at the end, or a
 * negative errno for bad input. A file that spans more than REPORT_SPAN_MAX_US is bad input.
 * It waits only while it has no report to give, so a short count is not the end. The reports above a bad line
 * come before the error, which every later call repeats.
 */
ssize_t recording_read(struct recording *recording, struct report *reports, size_t capacity,
                       struct error *error);

const struct recording_info *recording_info(const struct recording *recording);
void recording_close(struct recording *recording);
