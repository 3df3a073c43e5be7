/* Rows whose quoted cells hold line breaks, as notes do. */
#pragma once

#include "formats/table.h"

/* A row that is still open. Start from all zeros. */
struct table_wrap {
	char text[LINES_LENGTH_MAX + 1];
	size_t length;
	uint64_t first_line;
};

/* As table_read(), which sees a space for each line break. Returns 0 for the lines before a row's last. */
int table_wrap_read(struct table_wrap *wrap, struct table *table, struct reader *reader,
                    const struct line *line, struct decimal *numbers);

/* Warns if the file has ended inside a row. */
void table_wrap_finish(const struct table_wrap *wrap, struct reader *reader);
