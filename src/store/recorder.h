/*
 * Writes one run to the archive as it goes, and loses none of it when the archive is locked, full, damaged
 * or too new. What cannot be written waits in memory for the next call. When that grows too large or too
 * old, or the run ends, the run goes to a rescue file: an archive of its own beside the real one, or in the
 * temporary directory. The next archive_open() for writing takes rescue files beside it back in.
 *
 * Every call may block. Use a recorder from one thread at a time.
 */
#pragma once

#include <limits.h>

#include "base/error.h"
#include "base/json.h"
#include "store/chunk.h"

enum recorder_place {
	RECORDER_ARCHIVE, /* all is well */
	RECORDER_MEMORY,  /* some of the run is not on disk */
	RECORDER_RESCUE,  /* the run is in `path`, not in the archive */
};

struct recorder_state {
	enum recorder_place place;
	int64_t id; /* of the run in `path`; 0 until it has one */
	char path[PATH_MAX];
	struct error trouble; /* why the place is not the archive */
	int64_t lost_reports; /* turned away because no disk worked and memory_bytes was reached */
};

struct recorder_limits {
	int64_t flush_wait_us, finish_wait_us; /* for a lock */
	int64_t patience_us;                   /* of failure, before turning to a rescue file */
	size_t rescue_bytes;                   /* queued, before doing so anyway */
	size_t memory_bytes;                   /* queued at most */
};

struct recorder;

/* Copies `about`, and touches no file yet. */
struct recorder *recorder_new(const char *archive_path, const json_t *about);

/* The limits in force, which may be changed. */
struct recorder_limits *recorder_limits(struct recorder *recorder);

/* These copy their argument and only queue it. */
void recorder_add_chunk(struct recorder *recorder, const struct chunk *chunk);
void recorder_add_event(struct recorder *recorder, const json_t *event);

/* Commits what is queued, creating the run the first time. Waits only briefly for a lock. */
void recorder_flush(struct recorder *recorder, struct recorder_state *state);

/*
 * Commits the rest with the figures, waiting a few seconds for a lock, and frees the recorder.
 * RECORDER_MEMORY now means that some of the run is lost. A NULL result leaves the run an orphan.
 */
void recorder_finish(struct recorder *recorder, const json_t *result, const json_t *summary,
                     struct recorder_state *state);
