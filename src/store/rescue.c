#include "store/rescue.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/invoker.h"
#include "base/memory.h"
#include "base/text.h"
#include "store/dbfile.h"
#include "store/live.h"
#include "store/rows.h"

#define INFIX ".rescue-"

static const char *file_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

int rescue_path_beside(char out[PATH_MAX], const char *archive_path, const char *uid)
{
	char resolved[PATH_MAX];
	struct stat file;

	/* Nothing would ever be merged into a directory or a device. */
	if (!*file_name(archive_path) || (stat(archive_path, &file) == 0 && !S_ISREG(file.st_mode)))
		return -ENODEV;
	if (!realpath(archive_path, resolved))
		TEXT_COPY(resolved, archive_path);
	if (snprintf(out, PATH_MAX, "%s" INFIX "%s", resolved, uid) >= PATH_MAX)
		return -ENAMETOOLONG;
	/* Once resolved, a user's link to a place of root's would pass for root's own choice. */
	if (invoker_owns(archive_path) && !invoker_owns(out))
		return -EACCES;
	return files_make_parents(out);
}

int rescue_path_temporary(char out[PATH_MAX], const char *archive_path, const char *uid)
{
	const char *directory = getenv("TMPDIR");

	text_format(out, PATH_MAX, "%s/mousebench-XXXXXX", directory && *directory ? directory : "/tmp");

	bool as_user = invoker_begin(out), made = mkdtemp(out);

	invoker_end(as_user);
	if (!made)
		return -errno;
	text_append(out, PATH_MAX, "/%.128s" INFIX "%s", file_name(archive_path), uid);
	return 0;
}

void rescue_remove(const char *path)
{
	/* The database goes first: without its log it would pass for a shorter run. */
	static const char *const suffixes[] = { "", "-wal", "-shm", "-journal" };
	char name[PATH_MAX + 16];
	bool as_user = invoker_begin(path);

	for (size_t i = 0; i < ARRAY_LEN(suffixes); i++) {
		TEXT_FORMAT(name, "%s%s", path, suffixes[i]);
		if (unlink(name) < 0 && errno != ENOENT)
			break;
	}
	live_remove(path);
	invoker_end(as_user);
}

/* Returns whether all of it is now committed to the archive. */
static bool merge_runs(struct db *archive, struct db *rescue)
{
	db_allow_wait(archive, 0);
	db_script(archive, "BEGIN IMMEDIATE");

	sqlite3_stmt *query = db_query(rescue, "SELECT id FROM runs ORDER BY id", NULL);

	while (archive->status == 0 && db_row(rescue, query))
		rows_copy_run(archive, rescue, sqlite3_column_int64(query, 0));
	sqlite3_finalize(query);
	if (db_end(rescue, NULL) < 0)
		db_fail(archive, EIO);
	return db_end(archive, NULL) == 0;
}

static void merge_file(struct db *archive, const char *path)
{
	struct db rescue = { 0 };
	/* Keeps out both a file that is still being written and a second program that is merging. */
	int claim = live_claim(path, NULL);

	if (claim < 0)
		return;
	TEXT_COPY(rescue.path, path);
	dbfile_open_to_read(&rescue, &schema_current);

	bool merged = rescue.status == 0 && merge_runs(archive, &rescue);

	dbfile_close(&rescue, false);
	if (merged)
		rescue_remove(path);
	close(claim);
}

static bool is_rescue_of(const char *name, const char *archive_name)
{
	if (!text_starts_with(name, archive_name) || !text_starts_with(name + strlen(archive_name), INFIX))
		return false;

	const char *uid = name + strlen(archive_name) + strlen(INFIX);

	return strlen(uid) == UID_DIGITS && strspn(uid, "0123456789abcdef") == UID_DIGITS;
}

struct candidate {
	char name[NAME_MAX + 1];
	struct timespec written;
};

static int compare_age(const void *left, const void *right)
{
	const struct timespec *a = &((const struct candidate *)left)->written;
	const struct timespec *b = &((const struct candidate *)right)->written;

	if (a->tv_sec != b->tv_sec)
		return a->tv_sec < b->tv_sec ? -1 : 1;
	return (a->tv_nsec > b->tv_nsec) - (a->tv_nsec < b->tv_nsec);
}

/* Oldest first, so that ids follow the order of the runs. */
static struct candidate *find_candidates(const char *directory, const char *archive_name, size_t *count)
{
	DIR *listing = opendir(directory);
	struct candidate *found = NULL;
	size_t capacity = 0;
	struct stat file;

	*count = 0;
	if (!listing)
		return NULL;
	for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
		if (!is_rescue_of(entry->d_name, archive_name) ||
		    fstatat(dirfd(listing), entry->d_name, &file, AT_SYMLINK_NOFOLLOW) < 0 ||
		    !S_ISREG(file.st_mode))
			continue;
		found = mem_grow(found, &capacity, *count + 1, sizeof *found);
		memcpy(found[*count].name, entry->d_name, strlen(entry->d_name) + 1);
		found[(*count)++].written = file.st_mtim;
	}
	closedir(listing);
	if (found)
		qsort(found, *count, sizeof *found, compare_age);
	return found;
}

void rescue_merge_all(struct db *archive)
{
	char copy[PATH_MAX], path[PATH_MAX];
	size_t count;

	TEXT_COPY(copy, archive->path);

	const char *directory = dirname(copy);
	struct candidate *found = find_candidates(directory, file_name(archive->path), &count);

	for (size_t i = 0; i < count; i++) {
		TEXT_FORMAT(path, "%s/%s", directory, found[i].name);
		merge_file(archive, path);
	}
	free(found);
}
