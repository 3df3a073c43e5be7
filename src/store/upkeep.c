#include "store/upkeep.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/i18n.h"
#include "base/invoker.h"
#include "base/memory.h"
#include "base/text.h"
#include "store/archive_private.h"
#include "store/rows.h"

/* About a second at 8 kHz, like a recorded chunk, so that a plot can skip what it does not show. */
#define IMPORT_CHUNK_REPORTS 8192
#define SHRINK_FROM_FREE_PCT 25

int upkeep_replace(struct archive *archive, int64_t id, const json_t *about, const json_t *result,
                   const json_t *summary, struct error *error)
{
	struct db *db = archive_start_call(archive);

	db_script(db, "BEGIN IMMEDIATE");
	archive_require_ended(db, id);
	rows_put_about(db, id, about);
	if (result)
		rows_put_result(db, id, result, summary);
	return archive_end_call(archive, error);
}

int upkeep_delete(struct archive *archive, const int64_t *ids, size_t count, struct error *error)
{
	struct db *db = archive_start_call(archive);

	db_script(db, "BEGIN IMMEDIATE");
	for (size_t i = 0; i < count; i++)
		archive_require_ended(db, ids[i]);
	for (size_t i = 0; i < count; i++)
		db_run(db, "DELETE FROM runs WHERE id = ?1", DB_VALUES(DB_INT(ids[i])));
	return archive_end_call(archive, error);
}

/* A failure, such as a full disk, leaves the room for later runs to use. */
void upkeep_shrink(struct archive *archive)
{
	struct db *db = archive_start_call(archive);
	int64_t free_pages = db_run(db, "PRAGMA freelist_count", NULL);

	if (100 * free_pages >= SHRINK_FROM_FREE_PCT * db_run(db, "PRAGMA page_count", NULL) &&
	    !db_run(db, "SELECT 1 FROM runs WHERE summary IS NULL", NULL))
		db_script(db, "VACUUM");
	archive_end_call(archive, NULL);
}

static int check_destination(const struct db *db, const char *path, struct error *error)
{
	char log[PATH_MAX + 8];
	struct stat ours, theirs;

	TEXT_FORMAT(log, "%s-wal", path);
	if (stat(db->path, &ours) < 0)
		return error_set(error, ENOENT, _("there is no archive %s to back up"), db->path);
	if (stat(path, &theirs) == 0 && theirs.st_dev == ours.st_dev && theirs.st_ino == ours.st_ino)
		error_describe(error, _("%s is the archive itself"), path);
	else if (stat(path, &theirs) == 0 && !S_ISREG(theirs.st_mode))
		error_describe(error, _("%s is not a plain file"), path);
	else if (access(log, F_OK) == 0)
		error_describe(error, _("%s is a database that is in use"), path);
	else
		return 0;
	error_remedy(error, _("Name another file."));
	return -EEXIST;
}

/* In one step, so that it is one snapshot however often others commit meanwhile. */
static void copy_pages(struct db *copy, struct db *original)
{
	sqlite3_backup *backup = sqlite3_backup_init(copy->sqlite, "main", original->sqlite, "main");

	db_check(copy, backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM);
	sqlite3_backup_finish(backup);
	/* So that the copy is one file, which can be read wherever it is kept. */
	db_script(copy, "PRAGMA journal_mode = DELETE");

	sqlite3_stmt *query = db_query(copy, "PRAGMA quick_check(1)", NULL);

	if (db_row(copy, query) && sqlite3_stricmp(db_text(query, 0), "ok") != 0)
		db_damaged(original, "%s", db_text(query, 0));
	sqlite3_finalize(query);
}

static int write_copy(struct db *db, const char *path, struct error *error)
{
	struct db copy = { 0 };
	struct draft draft;
	char temporary[PATH_MAX];
	int status = files_draft(&draft, path, error);

	if (status < 0)
		return status;
	TEXT_COPY(copy.path, path);
	if (realpath(draft.temporary, temporary))
		db_connect(&copy, temporary, SQLITE_OPEN_READWRITE);
	else
		db_fail(&copy, errno);
	if (copy.status == 0)
		copy_pages(&copy, db);
	status = db_end(&copy, error);
	db_disconnect(&copy);

	int placed = files_end_draft(&draft, status == 0 && db->status == 0, error);

	return MIN(status, placed);
}

int upkeep_backup(struct archive *archive, const char *path, struct error *error)
{
	struct db *db = archive_start_call(archive);
	int status = db->status < 0 ? 0 : check_destination(db, path, error);

	if (status == 0 && db->status == 0) {
		bool as_user = invoker_begin(path);

		status = write_copy(db, path, error);
		invoker_end(as_user);
	}

	int ended = archive_end_call(archive, status < 0 ? NULL : error);

	return status < 0 ? status : ended;
}

struct import {
	struct archive *archive;
	struct db *db;
	int64_t id, chunks;
	struct chunk chunk;
};

struct import *upkeep_begin_import(struct archive *archive)
{
	struct import *import = mem_alloc(1, sizeof *import);

	import->archive = archive;
	import->db = archive_start_call(archive);
	db_script(import->db, "BEGIN IMMEDIATE");
	return import;
}

bool upkeep_import_run(struct import *import, const char *uid, const json_t *about, int64_t *id)
{
	*id = rows_find_run(import->db, uid);
	if (*id != 0)
		return false;
	*id = import->id = rows_put_run(import->db, uid, about);
	import->chunks = 0;
	return import->db->status == 0;
}

static void put_chunk(struct import *import)
{
	struct chunk *chunk = &import->chunk;

	if (chunk->reports == 0)
		return;
	rows_put_chunk(import->db, import->id, import->chunks++, (int64_t)chunk->reports,
	               chunk_checksum(chunk->bytes, chunk->size), chunk->bytes, chunk->size);
	chunk_clear(chunk);
}

void upkeep_import_reports(void *context, const struct report *reports, size_t count)
{
	struct import *import = context;

	for (size_t i = 0; i < count; i++) {
		while (import->chunk.reports == IMPORT_CHUNK_REPORTS ||
		       !chunk_add(&import->chunk, &reports[i]))
			put_chunk(import);
	}
}

void upkeep_import_figures(struct import *import, const json_t *events, const json_t *result,
                           const json_t *summary)
{
	put_chunk(import);
	rows_put_chunk_count(import->db, import->id, import->chunks);
	for (size_t i = 0; i < json_array_size(events); i++) {
		char *text = json_dumps(json_array_get(events, i), JSON_COMPACT | JSON_ENCODE_ANY);

		rows_put_event(import->db, import->id, (int64_t)i, text);
		free(text);
	}
	rows_put_result(import->db, import->id, result, summary);
}

bool upkeep_import_is_sound(const struct import *import)
{
	return import->db->status == 0;
}

int upkeep_end_import(struct import *import, bool keep, struct error *error)
{
	if (!keep)
		db_fail(import->db, ECANCELED);

	int status = archive_end_call(import->archive, keep ? error : NULL);

	free(import);
	return keep ? status : 0;
}
