#include "measure/windows.h"

#include <stdlib.h>

#include "base/macros.h"
#include "base/memory.h"
#include "measure/stats.h"

void windows_release(struct windows *windows)
{
	free(windows->items);
}

struct window windows_at(const struct windows *windows, size_t index)
{
	return index < windows->capacity ? windows->items[index] : (struct window){ 0 };
}

struct window_totals windows_totals(const struct windows *windows, size_t count)
{
	struct window_totals totals = windows->settled_totals;

	for (size_t i = windows->settled; i < count; i++) {
		struct window window = windows_at(windows, i);
		double hz = window_hz(window);

		if (window.marks & WINDOW_BROKEN)
			continue;
		totals.lowest_hz = totals.count++ ? MIN(totals.lowest_hz, hz) : hz;
		totals.sum_hz += hz;
		totals.squares_hz2 += hz * hz;
	}
	return totals;
}

static size_t reach(struct windows *windows, int64_t offset_us)
{
	size_t index = (size_t)(offset_us / WINDOW_US);

	if (index >= windows->capacity)
		windows->items =
			mem_grow(windows->items, &windows->capacity, index + 1, sizeof *windows->items);
	return index;
}

void windows_count_report(struct windows *windows, int64_t offset_us)
{
	size_t index = reach(windows, offset_us);

	windows->items[index].reports++;
	if (index > windows->settled) {
		windows->settled_totals = windows_totals(windows, index);
		windows->settled = index;
	}
}

void windows_mark(struct windows *windows, int64_t from_us, int64_t to_us, enum window_mark mark)
{
	size_t last = reach(windows, to_us);

	for (size_t i = (size_t)(from_us / WINDOW_US); i <= last; i++)
		windows->items[i].marks |= (uint8_t)mark;
}

double *windows_sorted_hz(const struct windows *windows, size_t count)
{
	double *rates_hz = mem_alloc(count, sizeof *rates_hz);
	size_t kept = 0;

	for (size_t i = 0; i < count; i++) {
		struct window window = windows_at(windows, i);

		if (!(window.marks & WINDOW_BROKEN))
			rates_hz[kept++] = window_hz(window);
	}
	stats_sort(rates_hz, kept);
	return rates_hz;
}
