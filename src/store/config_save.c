/* Changes to the user's file, under its lock. */
#include "store/config.h"

#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/i18n.h"
#include "base/invoker.h"
#include "base/text.h"
#include "store/config_layers.h"
#include "store/ini_edit.h"

#define NEW_FILE_MODE 0600

struct change {
	const char *old_name;         /* NULL to create */
	const struct profile *after;  /* NULL to delete */
	const struct profile *before; /* if not NULL, keys that it shares with `after` are left alone */
	const struct general *general_before, *general_after; /* in place of all three */
};

/* Says where `name` is defined, if it is. */
static int check_name_free(const struct layer *layer, const char *name, struct error *error)
{
	const struct section *section = layer_find(layer, name);

	if (!section)
		return 0;
	error_describe(error, _("a profile named '%s' already exists, at %s:%zu"), section->profile.name,
	               layer->file.path, section->heading + 1);
	error_remedy(error, _("Choose another name, or change that profile."));
	return -EEXIST;
}

static int check_change(const struct layers *layers, const struct change *change, struct error *error)
{
	const char *old_name = change->old_name;
	const struct section *system = old_name ? layer_find(&layers->system, old_name) : NULL;

	if (old_name && !system && !layer_find(&layers->user, old_name)) {
		error_describe(error, _("there is no profile named '%s' in %s"), old_name,
		               layers->user.file.path);
		error_remedy(error, _("'mousebench profile list' shows the profiles."));
		return -ENOENT;
	}
	if (old_name && change->after && strcasecmp(old_name, change->after->name) == 0)
		return 0;
	if (system) {
		error_describe(error, _("the profile '%s' is defined for all users, at %s:%zu"),
		               system->profile.name, layers->system.file.path, system->heading + 1);
		error_remedy(error,
		             _("Edit that file to rename or delete it. You can still change its keys for "
		               "yourself."));
		return -EPERM;
	}
	if (!change->after)
		return 0;

	int status = check_name_free(&layers->user, change->after->name, error);

	return status < 0 ? status : check_name_free(&layers->system, change->after->name, error);
}

static bool key_changes(const struct change *change, const struct section *system, const struct section *user,
                        enum profile_key key)
{
	const char *value = change->after->values[key];

	return strcmp(value, layers_value(system, user, key)) != 0 &&
	       (!change->before || strcmp(value, change->before->values[key]) != 0);
}

/* Returns whether any line changed. */
static bool write_profile(struct layers *layers, const struct change *change)
{
	const struct profile *profile = change->after;
	const struct section *system = layer_find(&layers->system, profile->name);
	const struct section *user = change->old_name ? layer_find(&layers->user, change->old_name) : NULL;
	const struct section *current = user ? user : system;
	struct ini_file *file = &layers->user.file;
	bool renamed = !current || strcmp(current->profile.name, profile->name) != 0, changed = renamed;
	char title[INI_LINE_SIZE];

	for (enum profile_key key = 0; key < PROFILE_KEY_COUNT; key++)
		changed |= key_changes(change, system, user, key);
	if (!changed)
		return false;
	layer_spell_title(title, profile->name);

	size_t heading = user ? user->heading : ini_edit_add_section(file, title);

	if (renamed)
		ini_edit_rename_section(file, heading, title);
	for (enum profile_key key = 0; key < PROFILE_KEY_COUNT; key++) {
		if (!key_changes(change, system, user, key))
			continue;
		if (strcmp(profile->values[key], layers_value(system, NULL, key)) == 0)
			ini_edit_unset(file, heading, profile_key_name(key), layer_profile_syntax(key));
		else
			ini_edit_set(file, heading, profile_key_name(key), profile->values[key],
			             layer_profile_syntax(key));
	}
	return true;
}

/* Returns whether any line changed. */
static bool write_general(struct layers *layers, const struct general *before, const struct general *after)
{
	struct general_section *user = &layers->user.general;
	struct ini_file *file = &layers->user.file;
	struct general current;
	bool changed = false;

	layers_general(layers, &current);
	for (enum general_key key = 0; key < GENERAL_KEY_COUNT; key++) {
		if (!general_differs(after, before, key) || !general_differs(after, &current, key))
			continue;
		if (!user->present)
			user->heading = ini_edit_add_section(file, GENERAL_WORD);
		user->present = changed = true;
		if (general_differs(after, &layers->system.general.general, key))
			ini_edit_set(file, user->heading, general_key_name(key), general_text(after, key),
			             layer_general_syntax(key));
		else
			ini_edit_unset(file, user->heading, general_key_name(key), layer_general_syntax(key));
	}
	return changed;
}

/* Reads the new bytes first, so that no save can leave a file that will not load. */
static int write_file(const struct ini_file *file, const char *target, struct error *error)
{
	struct layer check = { 0 };
	char *bytes = NULL;
	size_t size = 0;
	int status = ini_edit_render(file, &bytes, &size, error);

	if (status == 0)
		status = ini_file_parse(&check.file, file->path, bytes, size, error);
	if (status == 0)
		status = layer_read_sections(&check, error);
	if (status == 0)
		status = files_replace(target, bytes, size, NEW_FILE_MODE, error);
	layer_release(&check);
	free(bytes);
	return status;
}

static int apply_change(struct layers *layers, const struct change *change, const char *target,
                        struct error *error)
{
	if (change->general_after)
		return write_general(layers, change->general_before, change->general_after)
		               ? write_file(&layers->user.file, target, error)
		               : 0;

	int status = check_change(layers, change, error);

	if (status < 0)
		return status;
	if (!change->after)
		ini_edit_remove_section(&layers->user.file,
		                        layer_find(&layers->user, change->old_name)->heading);
	else if (!write_profile(layers, change))
		return 0;
	return write_file(&layers->user.file, target, error);
}

static int commit(const char *system_path, const char *user_path, const struct change *change,
                  struct error *error)
{
	struct ini_lock lock;
	struct layers layers;

	if (!user_path || !*user_path) {
		error_describe(error, _("there is no file to keep profiles in"));
		error_remedy(error, _("Name one with --config."));
		return -EINVAL;
	}

	bool as_user = invoker_begin(user_path);
	int status = ini_edit_lock(&lock, user_path, error);

	invoker_end(as_user);
	if (status < 0)
		return status;
	status = layers_read(&layers, system_path, user_path, error);
	as_user = invoker_begin(user_path);
	if (status == 0)
		status = apply_change(&layers, change, lock.target, error);
	invoker_end(as_user);
	layers_release(&layers);
	ini_edit_unlock(&lock);
	return status;
}

/* A profile is plain data that anyone may have filled, so it goes through the setters once more. */
static int save(const char *system_path, const char *user_path, struct change change, struct error *error)
{
	struct profile checked = { 0 };
	int status = profile_set_name(&checked, change.after->name, error);

	for (enum profile_key key = 0; key < PROFILE_KEY_COUNT && status == 0; key++)
		status = profile_set(&checked, key, change.after->values[key], error);
	change.after = &checked;
	return status < 0 ? status : commit(system_path, user_path, &change, error);
}

int config_save_profile(const char *system_path, const char *user_path, const char *old_name,
                        const struct profile *profile, struct error *error)
{
	return save(system_path, user_path, (struct change){ old_name, profile, NULL }, error);
}

int config_update_profile(const char *system_path, const char *user_path, const struct profile *before,
                          const struct profile *after, struct error *error)
{
	return save(system_path, user_path, (struct change){ before->name, after, before }, error);
}

int config_remove_profile(const char *system_path, const char *user_path, const char *name,
                          struct error *error)
{
	return commit(system_path, user_path, &(struct change){ .old_name = name }, error);
}

int config_update_general(const char *system_path, const char *user_path, const struct general *before,
                          const struct general *after, struct error *error)
{
	return commit(system_path, user_path,
	              &(struct change){ .general_before = before, .general_after = after }, error);
}
