/* Plain CSV with times in seconds: either counts and times, or times alone. */
#include "formats/table.h"

enum {
	COLUMN_TIME,
	COLUMN_DX,
	COLUMN_DY,
	COLUMN_COUNT,
};

/* In order of preference, for a header that fits several. */
static const struct layout {
	struct column columns[COLUMN_COUNT];
	size_t count;
} layouts[] = {
	{ { { "timestamp_s", true }, { "dx", false }, { "dy", false } }, COLUMN_COUNT },
	{ { { "time_s", true }, { "dx", false }, { "dy", false } }, COLUMN_COUNT },
	{ { { "time", true }, { "dx", false }, { "dy", false } }, COLUMN_COUNT },
	{ { { "timestamp_s", true } }, 1 },
};

static bool find_header(const struct line *line, struct header *out)
{
	for (size_t i = 0; i < ARRAY_LEN(layouts); i++) {
		if (table_find_header(line, layouts[i].columns, layouts[i].count, out))
			return true;
	}
	return false;
}

static bool csv_recognises(const struct line *line)
{
	struct header header;

	return find_header(line, &header);
}

static int take_motion(struct reader *reader, const struct decimal *numbers, struct report *out)
{
	const struct table *table = reader->state;

	if (table->header.column_count < COLUMN_COUNT) {
		out->flags = REPORT_MOTION | REPORT_TIME_ONLY;
		return 0;
	}

	int status = table_count(table, reader, numbers, COLUMN_DX, &out->dx);

	if (status == 0)
		status = table_count(table, reader, numbers, COLUMN_DY, &out->dy);
	if (out->dx || out->dy)
		out->flags = REPORT_MOTION;
	return status;
}

static int take_row(struct reader *reader, const struct decimal *numbers, struct report *out)
{
	*out = (struct report){ .kind = REPORT_FRAME };

	int status = take_motion(reader, numbers, out);

	if (status == 0)
		status = reader_take_time(reader, &numbers[COLUMN_TIME], TIME_UNIT_S);
	out->time_us = reader->info.last_event_us;
	return status < 0 ? status : 1;
}

static int csv_take(struct reader *reader, const struct line *line, struct report *out)
{
	struct table *table = reader->state;
	struct decimal numbers[COLUMN_COUNT];
	struct header header;
	int status = table->header.columns ? table_read(table, reader, line, numbers) : -EINVAL;

	if (status > 0)
		return take_row(reader, numbers, out);

	/* Joined files repeat the header, and a title can look like one. */
	if (status < 0 && find_header(line, &header))
		return table_start(table, reader, &header);
	return status;
}

const struct format format_csv = {
	.name = "csv",
	.description = N_("CSV under the header 'dx,dy,time' or 'timestamp_s', with times in seconds"),
	.state_size = sizeof(struct table),
	.recognises = csv_recognises,
	.take = csv_take,
};
