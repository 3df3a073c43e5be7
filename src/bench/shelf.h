/* The runs that a user names, by their numbers in the archive or by their files. Blocks. */
#pragma once

#include "bench/reel.h"

/* Start from all zeros. */
struct shelf {
	struct reel **reels;
	size_t count, capacity;
	json_t *profiles; /* as in struct intake; NULL if no file described a device */
};

int shelf_add_run(struct shelf *shelf, const char *archive_path, int64_t id, struct error *error);

/* Adds every run in the file. A pipe is refused: it can be read only once. */
int shelf_add_file(struct shelf *shelf, const char *path, const struct intake_setup *setup,
                   struct error *error);

/* A word of digits alone is a run's number; ./12 is a file. */
int shelf_add(struct shelf *shelf, const char *word, const char *archive_path,
              const struct intake_setup *setup, struct error *error);

void shelf_release(struct shelf *shelf);
