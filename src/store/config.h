/* The INI files: the user's, key by key over the system's. Loading and saving block. */
#pragma once

#include "store/profile.h"

struct config;

/* Either path may be NULL or missing. A bad line fails the load, naming the file and the line. */
int config_load(const char *system_path, const char *user_path, struct config **out, struct error *error);
void config_free(struct config *config);

size_t config_profile_count(const struct config *config);
const struct profile *config_profile(const struct config *config, size_t index);

/* By name, in any letter case; NULL if there is none. */
const struct profile *config_find(const struct config *config, const char *name);

/* The profile with the device's id and serial, else the first with its id and no serial, else NULL. */
const struct profile *config_match(const struct config *config, const struct device *device);

/*
 * Makes the user's file say `profile`, changing only the lines that must change: comments, order and other
 * sections stay. `old_name` is the section to rewrite or rename, or NULL for a new one, whose name must be
 * free. The file is read afresh, and is left alone if it has a bad line. Load again to see the change.
 */
int config_save_profile(const char *system_path, const char *user_path, const char *old_name,
                        const struct profile *profile, struct error *error);

int config_delete_profile(const char *user_path, const char *name, struct error *error);
