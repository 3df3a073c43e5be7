#include "store/config.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/i18n.h"
#include "base/invoker.h"
#include "base/memory.h"
#include "base/text.h"
#include "store/ini_edit.h"

#define DEVICE_WORD "device"

enum {
	PROFILES_MAX = 2000, /* in one file; bounds the memory that a file can claim */
	NEW_FILE_MODE = 0600,
};

struct config {
	struct profile *profiles;
	size_t count;
};

/* One [device NAME] section as its file has it. */
struct section {
	struct profile profile;
	size_t heading;                     /* an index into the file's lines */
	size_t key_line[PROFILE_KEY_COUNT]; /* likewise; 0 for a key that is absent, as against empty */
};

struct layer {
	struct ini_file file;
	struct section *sections;
	size_t count, capacity;
};

struct layers {
	struct layer system, user;
};

static enum ini_syntax key_syntax(enum profile_key key)
{
	return profile_key_is_text(key) ? INI_TEXT : INI_WORD;
}

static const struct section *layer_find(const struct layer *layer, const char *name)
{
	for (size_t i = 0; i < layer->count; i++)
		if (strcasecmp(layer->sections[i].profile.name, name) == 0)
			return &layer->sections[i];
	return NULL;
}

static bool is_quoted(const char *name)
{
	size_t length = strlen(name);

	return length >= 2 && name[0] == '"' && name[length - 1] == '"';
}

/* Takes the name from `device NAME`, or from `device "NAME"` as git would have it. */
static int read_title(struct profile *profile, const char *title, struct error *error)
{
	size_t word = strcspn(title, INI_BLANKS);
	const char *name = title + word + strspn(title + word, INI_BLANKS);
	char unquoted[INI_LINE_SIZE];

	if (word != strlen(DEVICE_WORD) || strncasecmp(title, DEVICE_WORD, word) != 0) {
		error_describe(error, _("unknown section [%s]"), title);
		error_remedy(error, _("A profile starts with [device NAME]."));
		return -EINVAL;
	}
	if (!is_quoted(name))
		return profile_set_name(profile, name, error);
	TEXT_FORMAT(unquoted, "%.*s", (int)strlen(name) - 2, name + 1);
	return profile_set_name(profile, unquoted, error);
}

static int read_heading(struct layer *layer, size_t index, struct error *error)
{
	struct section section = { .heading = index };
	int status = read_title(&section.profile, layer->file.lines[index].name, error);

	if (status < 0)
		return status;

	const struct section *twin = layer_find(layer, section.profile.name);

	if (twin) {
		error_describe(error, _("the profile '%s' is already defined on line %zu"),
		               section.profile.name, twin->heading + 1);
		error_remedy(error, _("Merge the two sections, or rename one."));
		return -EINVAL;
	}
	if (layer->count == PROFILES_MAX) {
		error_describe(error, _("there are more than %d profiles"), PROFILES_MAX);
		error_remedy(error, _("Delete those you no longer need."));
		return -EINVAL;
	}
	layer->sections = mem_grow(layer->sections, &layer->capacity, layer->count + 1, sizeof section);
	layer->sections[layer->count++] = section;
	return 0;
}

static int read_key(struct section *section, const struct ini_line *line, size_t index, struct error *error)
{
	struct ini_value value;
	enum profile_key key;
	int status = profile_key_find(line->name, &key, error);

	if (status < 0)
		return status;
	if (section->key_line[key]) {
		error_describe(error, _("%s is already set on line %zu"), profile_key_name(key),
		               section->key_line[key] + 1);
		error_remedy(error, _("Remove one of the two lines."));
		return -EINVAL;
	}
	section->key_line[key] = index;
	ini_line_value(line, key_syntax(key), &value);
	return profile_set(&section->profile, key, value.text, error);
}

static int read_sections(struct layer *layer, struct error *error)
{
	for (size_t i = 0; i < layer->file.count; i++) {
		const struct ini_line *line = &layer->file.lines[i];
		int status = 0;

		if (line->kind == INI_SECTION)
			status = read_heading(layer, i, error);
		else if (line->kind == INI_KEY && layer->count > 0)
			status = read_key(&layer->sections[layer->count - 1], line, i, error);
		if (status < 0)
			return ini_file_blame(&layer->file, i, error);
	}
	return 0;
}

static int layer_read(struct layer *layer, const char *path, struct error *error)
{
	int status = ini_file_read(&layer->file, path, error);

	return status < 0 ? status : read_sections(layer, error);
}

static void layer_release(struct layer *layer)
{
	ini_file_release(&layer->file);
	free(layer->sections);
}

static bool same_file(const char *one, const char *other)
{
	struct stat a, b;

	return one && other && stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

/* Release `layers` whether or not this succeeds. */
static int layers_read(struct layers *layers, const char *system_path, const char *user_path,
                       struct error *error)
{
	*layers = (struct layers){ 0 };

	/* An administrator who names the system's file as their own means to edit it. */
	int status =
		layer_read(&layers->system, same_file(system_path, user_path) ? NULL : system_path, error);

	return status < 0 ? status : layer_read(&layers->user, user_path, error);
}

static void layers_release(struct layers *layers)
{
	layer_release(&layers->system);
	layer_release(&layers->user);
}

/* Either section may be NULL. */
static const char *merged_value(const struct section *system, const struct section *user,
                                enum profile_key key)
{
	if (user && user->key_line[key])
		return user->profile.values[key];
	return system ? system->profile.values[key] : "";
}

static struct config *merge(const struct layers *layers)
{
	struct config *config = mem_alloc(1, sizeof *config);

	config->profiles = mem_alloc(layers->user.count + layers->system.count, sizeof *config->profiles);
	for (size_t i = 0; i < layers->user.count; i++) {
		const struct section *user = &layers->user.sections[i];
		const struct section *system = layer_find(&layers->system, user->profile.name);
		struct profile *profile = &config->profiles[config->count++];

		TEXT_COPY(profile->name, user->profile.name);
		for (enum profile_key key = 0; key < PROFILE_KEY_COUNT; key++)
			TEXT_COPY(profile->values[key], merged_value(system, user, key));
	}
	for (size_t i = 0; i < layers->system.count; i++)
		if (!layer_find(&layers->user, layers->system.sections[i].profile.name))
			config->profiles[config->count++] = layers->system.sections[i].profile;
	return config;
}

int config_load(const char *system_path, const char *user_path, struct config **out, struct error *error)
{
	struct layers layers;
	int status = layers_read(&layers, system_path, user_path, error);

	if (status == 0)
		*out = merge(&layers);
	layers_release(&layers);
	return status;
}

void config_free(struct config *config)
{
	if (config)
		free(config->profiles);
	free(config);
}

size_t config_profile_count(const struct config *config)
{
	return config->count;
}

const struct profile *config_profile(const struct config *config, size_t index)
{
	return &config->profiles[index];
}

const struct profile *config_find(const struct config *config, const char *name)
{
	for (size_t i = 0; i < config->count; i++)
		if (strcasecmp(config->profiles[i].name, name) == 0)
			return &config->profiles[i];
	return NULL;
}

const struct profile *config_match(const struct config *config, const struct device *device)
{
	const struct profile *general = NULL;
	char id[sizeof "0000:0000"], padded[sizeof device->serial];

	TEXT_FORMAT(id, "%04x:%04x", device->vendor, device->product);
	TEXT_COPY(padded, device->serial);

	const char *serial = text_trim(padded);

	for (size_t i = 0; i < config->count; i++) {
		const struct profile *profile = &config->profiles[i];
		const char *wanted = profile->values[PROFILE_SERIAL];

		if (strcmp(profile->values[PROFILE_ID], id) != 0)
			continue;
		if (*wanted && strcasecmp(wanted, serial) == 0)
			return profile;
		if (!*wanted && !general)
			general = profile;
	}
	return general;
}

struct change {
	const char *old_name;         /* NULL to create */
	const struct profile *after;  /* NULL to delete */
	const struct profile *before; /* if not NULL, keys that it shares with `after` are left alone */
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

static void spell_title(char out[INI_LINE_SIZE], const char *name)
{
	const char *quote = is_quoted(name) ? "\"" : "";

	text_format(out, INI_LINE_SIZE, DEVICE_WORD " %s%s%s", quote, name, quote);
}

static bool key_changes(const struct change *change, const struct section *system, const struct section *user,
                        enum profile_key key)
{
	const char *value = change->after->values[key];

	return strcmp(value, merged_value(system, user, key)) != 0 &&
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
	spell_title(title, profile->name);

	size_t heading = user ? user->heading : ini_edit_add_section(file, title);

	if (renamed)
		ini_edit_rename_section(file, heading, title);
	for (enum profile_key key = 0; key < PROFILE_KEY_COUNT; key++) {
		if (!key_changes(change, system, user, key))
			continue;
		if (strcmp(profile->values[key], merged_value(system, NULL, key)) == 0)
			ini_edit_unset(file, heading, profile_key_name(key), key_syntax(key));
		else
			ini_edit_set(file, heading, profile_key_name(key), profile->values[key],
			             key_syntax(key));
	}
	return true;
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
		status = read_sections(&check, error);
	if (status == 0)
		status = files_replace(target, bytes, size, NEW_FILE_MODE, error);
	layer_release(&check);
	free(bytes);
	return status;
}

static int apply_change(struct layers *layers, const struct change *change, const char *target,
                        struct error *error)
{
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

int config_delete_profile(const char *user_path, const char *name, struct error *error)
{
	return config_remove_profile(NULL, user_path, name, error);
}
