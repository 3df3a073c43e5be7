/*
 * Finds the real suspends and resumes among the kernel's rpm tracepoints. Those fire on entry to a function,
 * also when there is nothing to do or the request is only queued, so each is paired with its return.
 */
#pragma once

#include "power/topology.h"

#define RPM_CALLS_MAX 32

enum rpm_kind {
	RPM_RESUME_BEGAN, /* it may yet turn out that the device was awake */
	RPM_RESUMED,
	RPM_SUSPENDED,
	RPM_LOST, /* the kernel's buffer overflowed */
};

struct rpm_event {
	enum rpm_kind kind;
	char device[USB_NAME_SIZE];
	int64_t start_us, end_us;
};

enum rpm_function {
	RPM_FUNCTION_OTHER, /* an idle check, or a request that is only queued */
	RPM_FUNCTION_RESUME,
	RPM_FUNCTION_SUSPEND,
};

struct rpm_call {
	long pid;
	char device[USB_NAME_SIZE];
	enum rpm_function function;
	int64_t start_us;
};

/* Start from all zeros. */
struct rpm_parser {
	struct rpm_call calls[RPM_CALLS_MAX]; /* that have not returned, oldest first */
	size_t call_count;
};

/* Takes one line of trace_pipe. Returns true if it gives an event. */
bool rpm_parse(struct rpm_parser *parser, const char *line, struct rpm_event *event);
