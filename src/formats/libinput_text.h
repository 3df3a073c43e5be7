/*
 * Makes YAML of what `libinput record` wrote and a person pasted, line for line so that the numbers hold:
 * the tool does not escape names, a fragment starts at any depth, and a terminal adds text of its own.
 */
#pragma once

#include "formats/transcript.h"

/* The most text that the parser may take in for one value. It bounds the parser's memory. */
#define LIBINPUT_VALUE_SIZE_MAX ((size_t)1 << 20)

/* Start from all zeros, and set the first two. */
struct libinput_text {
	struct reader *reader;
	struct transcript *transcript;
	char line[2 * LINES_LENGTH_MAX + 2]; /* a tab or a quote becomes two bytes */
	size_t length, given;
	size_t unparsed;       /* given since its user last set this to 0 */
	uint64_t last_content; /* the number of the last line that held YAML */
	bool in_fragment;      /* among events whose device has no description */
	bool ended;
	int status; /* a negative errno once reading has failed, with the reader's error set */
};

/* Whether the line is an event or the start of a frame. */
bool libinput_text_is_event(const char *text);

/* A yaml_read_handler_t. */
int libinput_text_read(void *context, unsigned char *out, size_t size, size_t *size_read);
