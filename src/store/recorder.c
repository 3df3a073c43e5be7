#include "store/recorder.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/i18n.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "store/dbfile.h"
#include "store/live.h"
#include "store/rescue.h"
#include "store/rows.h"

#define MIB ((size_t)1 << 20)

static const struct recorder_limits default_limits = {
	.flush_wait_us = 100 * US_PER_MS,
	.finish_wait_us = 5 * US_PER_S,
	.patience_us = 10 * US_PER_S,
	.rescue_bytes = 4 * MIB,
	.memory_bytes = 64 * MIB,
};

/* The files a run can go to, in order of preference. */
enum site_kind {
	SITE_ARCHIVE,
	SITE_BESIDE,
	SITE_TEMPORARY,
	SITE_COUNT,
};

/* Once it holds part of the run, a site stays open and claimed until the run ends. */
struct site {
	enum site_kind kind;
	struct db db;
	int claim;  /* see store/live.h; negative if none */
	int64_t id; /* 0 until something is committed */
	int status; /* of the last attempt */
	struct error error;
};

struct item {
	struct item *next;
	int64_t sequence;
	size_t reports; /* 0 for an event, whose bytes are terminated JSON */
	size_t size;
	uint8_t bytes[];
};

struct recorder {
	struct recorder_limits limits;
	char archive_path[PATH_MAX];
	char uid[UID_DIGITS + 1];
	json_t *about;
	const json_t *result, *summary;
	bool finishing;

	struct item *queue, **queue_end;
	size_t queued_bytes;
	int64_t chunks, events; /* so far, saved or not */
	int64_t lost_reports;

	struct site sites[SITE_COUNT];
	struct site *site;        /* where the run is going */
	int64_t failing_since_us; /* negative while that works */
	bool split;               /* some of the run is only at another site */
};

static void make_uid(char uid[UID_DIGITS + 1])
{
	struct random fallback = { (uint64_t)clock_wall_us() ^ (uint64_t)getpid() << 42 };
	uint64_t bits[2] = { random_next(&fallback), random_next(&fallback) };

	/* Early in a boot the kernel may have no entropy yet, and a run must not wait for it. */
	(void)!getrandom(bits, sizeof bits, GRND_NONBLOCK);
	text_format(uid, UID_DIGITS + 1, "%016llx%016llx", (unsigned long long)bits[0],
	            (unsigned long long)bits[1]);
}

struct recorder *recorder_new(const char *archive_path, const json_t *about)
{
	struct recorder *recorder = mem_alloc(1, sizeof *recorder);

	recorder->limits = default_limits;
	TEXT_COPY(recorder->archive_path, archive_path);
	make_uid(recorder->uid);
	recorder->about = json_deep_copy(about);
	recorder->queue_end = &recorder->queue;
	for (enum site_kind kind = 0; kind < SITE_COUNT; kind++) {
		recorder->sites[kind].kind = kind;
		recorder->sites[kind].claim = -1;
	}
	recorder->site = &recorder->sites[SITE_ARCHIVE];
	recorder->failing_since_us = -1;
	return recorder;
}

struct recorder_limits *recorder_limits(struct recorder *recorder)
{
	return &recorder->limits;
}

/* A chunk that is turned away still uses up its number, so that readers see the gap. */
static void enqueue(struct recorder *recorder, int64_t sequence, size_t reports, const void *bytes,
                    size_t size)
{
	size_t cost = sizeof(struct item) + size;

	if (recorder->failing_since_us >= 0 &&
	    recorder->queued_bytes + cost > recorder->limits.memory_bytes) {
		recorder->lost_reports += (int64_t)reports;
		return;
	}

	struct item *item = mem_alloc(1, cost);

	item->sequence = sequence;
	item->reports = reports;
	item->size = size;
	memcpy(item->bytes, bytes, size);
	*recorder->queue_end = item;
	recorder->queue_end = &item->next;
	recorder->queued_bytes += cost;
}

static void clear_queue(struct recorder *recorder)
{
	while (recorder->queue) {
		struct item *item = recorder->queue;

		recorder->queue = item->next;
		free(item);
	}
	recorder->queue_end = &recorder->queue;
	recorder->queued_bytes = 0;
}

void recorder_add_chunk(struct recorder *recorder, const struct chunk *chunk)
{
	if (chunk->reports > 0)
		enqueue(recorder, recorder->chunks++, chunk->reports, chunk->bytes, chunk->size);
}

void recorder_add_event(struct recorder *recorder, const json_t *event)
{
	char *text = json_dumps(event, JSON_COMPACT);

	if (text)
		enqueue(recorder, recorder->events++, 0, text, strlen(text) + 1);
	free(text);
}

static void claim_site(const struct recorder *recorder, struct site *site)
{
	if (site->db.status < 0)
		return;
	site->claim = live_claim(site->db.path, recorder->uid);
	if (site->claim < 0)
		db_fail(&site->db, site->claim);
}

static void open_archive(const struct recorder *recorder, struct site *site)
{
	struct db *db = &site->db;
	int64_t deadline_us = db->deadline_us;

	TEXT_COPY(db->path, recorder->archive_path);
	dbfile_open_to_write(db, &schema_current);
	claim_site(recorder, site);
	if (db->status == 0)
		rescue_merge_all(db);
	db->deadline_us = deadline_us;
}

static void open_rescue(const struct recorder *recorder, struct site *site)
{
	struct db *db = &site->db;
	int status = site->kind == SITE_BESIDE
	                     ? rescue_path_beside(db->path, recorder->archive_path, recorder->uid)
	                     : rescue_path_temporary(db->path, recorder->archive_path, recorder->uid);

	if (status < 0) {
		db_fail(db, status);
		db->path[0] = '\0';
	}
	/* Claimed before it exists, or another program could merge and delete it under us. */
	claim_site(recorder, site);
	if (db->status == 0)
		dbfile_open_to_write(db, &schema_current);
}

static void close_site(struct site *site)
{
	bool is_rescue = site->kind != SITE_ARCHIVE && site->db.path[0];

	dbfile_close(&site->db, site->status == 0);
	if (is_rescue && site->id != 0)
		live_remove(site->db.path);
	if (is_rescue && site->id == 0) {
		rescue_remove(site->db.path);
		if (site->kind == SITE_TEMPORARY)
			rmdir(dirname(site->db.path));
	}
	if (site->claim >= 0)
		close(site->claim);
	site->claim = -1;
	site->db.path[0] = '\0';
}

static int64_t put_queue(const struct recorder *recorder, struct db *db)
{
	db_script(db, "BEGIN IMMEDIATE");

	int64_t id = rows_put_run(db, recorder->uid, recorder->about);

	for (const struct item *item = recorder->queue; item && db->status == 0; item = item->next) {
		if (item->reports > 0)
			rows_put_chunk(db, id, item->sequence, (int64_t)item->reports,
			               chunk_checksum(item->bytes, item->size), item->bytes, item->size);
		else
			rows_put_event(db, id, item->sequence, (const char *)item->bytes);
	}
	rows_put_chunk_count(db, id, recorder->chunks);
	if (recorder->finishing)
		rows_put_result(db, id, recorder->result, recorder->summary);
	return id;
}

static void check_still_there(struct db *db)
{
	if (db->status < 0 || !dbfile_has_moved(db))
		return;
	db->status = error_set(&db->error, ESTALE, _("%s was moved or deleted during the run"), db->path);
	error_remedy(&db->error, _("Leave it in place while a run is being recorded."));
}

/* Commits the queue, and returns whether that worked. */
static bool write_to(struct recorder *recorder, struct site *site)
{
	const struct recorder_limits *limits = &recorder->limits;
	struct db *db = &site->db;

	db_allow_wait(db, recorder->finishing ? limits->finish_wait_us : limits->flush_wait_us);
	if (!db->sqlite && site->kind == SITE_ARCHIVE)
		open_archive(recorder, site);
	else if (!db->sqlite)
		open_rescue(recorder, site);
	check_still_there(db);

	int64_t id = put_queue(recorder, db);

	site->status = db_end(db, &site->error);
	if (site->status == 0) {
		site->id = id;
		clear_queue(recorder);
	} else if (site->id == 0) {
		close_site(site);
	}
	return site->status == 0;
}

/* Copies in what other sites hold of the run. Returns whether the current one now has it all. */
static bool gather(struct recorder *recorder)
{
	struct site *to = recorder->site;

	for (struct site *from = recorder->sites; from < recorder->sites + SITE_COUNT; from++) {
		if (from == to || from->id == 0)
			continue;
		db_script(&to->db, "BEGIN IMMEDIATE");
		rows_copy_run(&to->db, &from->db, from->id);
		db_end(&from->db, NULL);
		db_end(&to->db, NULL);
	}

	int64_t held =
		db_run(&to->db, "SELECT count(*) FROM chunks WHERE run = ?1", DB_VALUES(DB_INT(to->id)));

	db_end(&to->db, NULL);
	return held == recorder->chunks || recorder->lost_reports > 0;
}

static bool move_on(struct recorder *recorder)
{
	for (struct site *site = recorder->sites; site < recorder->sites + SITE_COUNT; site++) {
		if (site != recorder->site && write_to(recorder, site)) {
			recorder->site = site;
			recorder->split = !gather(recorder);
			return true;
		}
	}
	return false;
}

static bool may_pass(int status)
{
	return status == -EBUSY || status == -ENOSPC || status == -EDQUOT || status == -EIO ||
	       status == -EMFILE || status == -ENFILE;
}

static bool should_move(const struct recorder *recorder)
{
	return recorder->finishing || !may_pass(recorder->site->status) ||
	       recorder->queued_bytes >= recorder->limits.rescue_bytes ||
	       clock_monotonic_us() - recorder->failing_since_us >= recorder->limits.patience_us;
}

static void describe(const struct recorder *recorder, struct recorder_state *state)
{
	const struct site *site = recorder->site;

	*state = (struct recorder_state){ .id = site->id, .lost_reports = recorder->lost_reports };
	TEXT_COPY(state->path, site->kind == SITE_ARCHIVE ? recorder->archive_path : site->db.path);
	if (site->status < 0) {
		state->place = RECORDER_MEMORY;
		state->trouble = site->error;
	} else if (site->kind != SITE_ARCHIVE) {
		state->place = RECORDER_RESCUE;
		state->trouble = recorder->sites[SITE_ARCHIVE].error;
	}
	if (recorder->split && state->place == RECORDER_RESCUE)
		text_append(state->trouble.cause, sizeof state->trouble.cause, "%s",
		            _("; the start of the run could not be copied to the rescue file"));
	if (recorder->lost_reports > 0) {
		state->place = RECORDER_MEMORY;
		error_describe(&state->trouble,
		               _("%lld raw reports were lost while neither %s nor a rescue "
		                 "file could be written"),
		               (long long)recorder->lost_reports, recorder->archive_path);
		error_remedy(&state->trouble,
		             _("The figures still count them. Free some space, or name another "
		               "archive with --db."));
	}
}

void recorder_flush(struct recorder *recorder, struct recorder_state *state)
{
	const struct site *site = recorder->site;
	bool idle = !recorder->queue && !recorder->finishing && site->id != 0 && site->status == 0;
	bool saved = idle || write_to(recorder, recorder->site);

	if (!saved && recorder->failing_since_us < 0)
		recorder->failing_since_us = clock_monotonic_us();
	if (saved || (should_move(recorder) && move_on(recorder)))
		recorder->failing_since_us = -1;
	describe(recorder, state);
}

void recorder_finish(struct recorder *recorder, const json_t *result, const json_t *summary,
                     struct recorder_state *state)
{
	recorder->finishing = true;
	recorder->result = result;
	recorder->summary = summary;
	recorder_flush(recorder, state);
	for (enum site_kind kind = 0; kind < SITE_COUNT; kind++)
		close_site(&recorder->sites[kind]);
	clear_queue(recorder);
	json_decref(recorder->about);
	free(recorder);
}
