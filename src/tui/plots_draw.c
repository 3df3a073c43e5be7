#include "tui/plots_draw.h"

#include <math.h>

#include "base/i18n.h"
#include "base/text.h"
#include "measure/ticks.h"
#include "tui/dots.h"

#define AXIS_ROWS 2
#define PANEL_ROWS_MIN 3 /* with fewer, an axis says nothing */
#define COLUMNS_PER_TICK 11
#define GUTTER_MIN 7 /* so that the plot stays put while the labels change */
#define PATH_GUTTER 9
#define PATH_COUNTS_MIN 8
#define BREAK_MARK 'x'

static int dot_at(const struct ticks *ticks, double value, int dots)
{
	return (int)lround(ticks_fraction(ticks, value) * (dots - 1));
}

/* The ends of the axis are in the middle of their rows, like the labels. */
static int dot_from_top(const struct ticks *ticks, double value, struct area plot)
{
	return (int)(((plot.height - 1) * (1 - ticks_fraction(ticks, value)) + 0.5) * DOTS_PER_ROW);
}

static int most_ticks_down(int rows)
{
	return rows / 2 + 1;
}

static int gutter_for(const struct ticks *ticks)
{
	char text[TICKS_TEXT_SIZE];
	int width = GUTTER_MIN;

	for (int i = 0; i < ticks->count; i++) {
		ticks_text(text, ticks, i);
		width = MAX(width, text_width(text) + 1);
	}
	return width;
}

/* Draws in the first `gutter` columns, and returns the rest. */
static struct area draw_side_axis(struct area area, int gutter, const struct ticks *ticks, bool downwards)
{
	const struct glyphs *glyphs = area.canvas->glyphs;
	char text[TICKS_TEXT_SIZE];
	int last_row = -1;

	area_fill(area_part(area, gutter - 1, 0, 1, area.height), ROLE_BORDER, glyphs->box.vertical);
	for (int i = 0; i < ticks->count; i++) {
		double value = ticks->values[i];
		int dot = downwards ? dot_at(ticks, value, dots_height(area))
		                    : dot_from_top(ticks, value, area);
		int row = dot / DOTS_PER_ROW;

		ticks_text(text, ticks, i);
		if (row == last_row || text_width(text) >= gutter)
			continue;
		area_text_right(area, gutter - 1, row, ROLE_LABEL, text);
		area_put(area, gutter - 1, row, ROLE_BORDER, glyphs->tick);
		last_row = row;
	}
	return area_part(area, gutter, 0, area.width, area.height);
}

static void draw_bottom_axis(struct area area, int gutter, const struct ticks *ticks, const char *name)
{
	const struct glyphs *glyphs = area.canvas->glyphs;
	struct area line = area_part(area, gutter, 0, area.width, 1);
	char text[TICKS_TEXT_SIZE];
	int free_x = area_text(area, 0, 1, ROLE_LABEL, "%s", name) + 1;

	area_put(area, gutter - 1, 0, ROLE_BORDER, glyphs->box.bottom_left);
	area_fill(line, ROLE_BORDER, glyphs->box.horizontal);
	for (int i = 0; i < ticks->count; i++) {
		int column = dot_at(ticks, ticks->values[i], dots_width(line)) / DOTS_PER_COLUMN;

		ticks_text(text, ticks, i);

		int x = MIN(gutter + column - text_width(text) / 2, area.width - text_width(text));

		area_put(line, column, 0, ROLE_BORDER, glyphs->tick_below);
		if (x >= free_x)
			free_x = area_text(area, x, 1, ROLE_LABEL, "%s", text) + 1;
	}
}

static int dot_of_column(const struct envelope *envelope, int column, struct area plot)
{
	return (int)lround((column + 0.5) / envelope->setup.columns * (dots_width(plot) - 1));
}

static void draw_curve(struct area plot, const struct envelope *envelope, enum curve curve,
                       const struct ticks *ticks)
{
	struct extent extent = extent_empty();

	for (int column = 0; column < envelope->setup.columns; column++) {
		int x = dot_of_column(envelope, column, plot);

		extent = extent_join(extent, envelope->columns[column].curves[curve]);
		if (extent_is_empty(extent) ||
		    (column + 1 < envelope->setup.columns && dot_of_column(envelope, column + 1, plot) == x))
			continue;
		dots_fill(plot, x, dot_from_top(ticks, extent.high, plot), x,
		          dot_from_top(ticks, extent.low, plot), ROLE_CHART);
		extent = extent_empty();
	}
}

static void mark_peak(struct area plot, const struct envelope *envelope, const struct envelope_peak *peak,
                      const struct ticks *ticks)
{
	int x = dot_of_column(envelope, envelope_column_at(envelope, peak->time_us), plot);

	area_put(plot, x / DOTS_PER_COLUMN, dot_from_top(ticks, peak->value, plot) / DOTS_PER_ROW,
	         ROLE_WARNING, plot.canvas->glyphs->ring);
}

static void mark_breaks(struct area line, const struct envelope *envelope)
{
	for (int column = 0; column < envelope->setup.columns; column++) {
		if (envelope->columns[column].broken)
			area_put(line, dot_of_column(envelope, column, line) / DOTS_PER_COLUMN, 0, ROLE_ALERT,
			         BREAK_MARK);
	}
}

static struct ticks value_ticks(const struct envelope *envelope, enum plot_kind kind, bool logarithmic,
                                int rows)
{
	const struct plot_info *info = plot_info(kind);
	struct extent extent = envelope_extent(envelope, kind);

	if (logarithmic)
		return ticks_logarithmic(extent.low > 0 ? extent.low : info->finest,
		                         extent.high > 0 ? extent.high : info->finest, most_ticks_down(rows));
	if (info->curve_count > 1)
		extent = extent_join(extent, (struct extent){ 0, 0 });
	return ticks_around(extent.low, extent.high, info->finest, most_ticks_down(rows));
}

/* X and Y have a panel each, so that they need no colours to be told apart. */
void plots_draw_curves(struct area area, const struct envelope *envelope, enum plot_kind kind,
                       bool logarithmic)
{
	const struct plot_info *info = plot_info(kind);
	const struct envelope_peak *peak = envelope_peak(envelope, kind);
	struct area bottom = area_take_bottom(&area, AXIS_ROWS);
	int between = info->curve_count - 1, rows = (area.height - between) / info->curve_count;
	struct ticks values = value_ticks(envelope, kind, logarithmic, rows);
	int name_width = between ? 2 : 0, gutter = MAX(gutter_for(&values) + name_width, GUTTER_MIN + 2);
	struct ticks times =
		ticks_within(us_to_s(envelope->setup.from_us), us_to_s(envelope->setup.to_us + 1), us_to_s(1),
	                     (area.width - gutter) / COLUMNS_PER_TICK);

	if (rows < PANEL_ROWS_MIN) {
		area_centered(area, ROLE_LABEL, _("This plot needs a taller terminal."));
		return;
	}
	for (int i = 0; i < info->curve_count; i++) {
		enum curve curve = (enum curve)((int)info->first_curve + i);
		struct area panel = area_part(area, 0, i ? area.height - rows : 0, area.width, rows);
		struct area plot = draw_side_axis(panel, gutter, &values, false);

		if (between)
			area_put(panel, 0, rows / 2, ROLE_VALUE, i ? 'Y' : 'X');
		draw_curve(plot, envelope, curve, &values);
		if (peak->curve == curve)
			mark_peak(plot, envelope, peak, &values);
	}
	draw_bottom_axis(bottom, gutter, &times, _("Time, s"));
	mark_breaks(area_part(bottom, gutter, 0, bottom.width, 1), envelope);
}

static struct ticks path_ticks(int64_t low, int64_t high, double counts_per_dot, int dots, int most)
{
	double middle = ((double)low + (double)high) / 2, half = counts_per_dot * (dots - 1) / 2;

	return ticks_within(middle - half, middle + half, 1, most);
}

static void draw_trail(struct area plot, const struct trail *trail, const struct ticks *across,
                       const struct ticks *down)
{
	int first = trail_cell(trail, trail->left), last = trail_cell(trail, trail->right);

	for (int row = trail_cell(trail, trail->top); row <= trail_cell(trail, trail->bottom); row++) {
		int y = dot_at(down, trail_counts(trail, row), dots_height(plot));

		for (int column = first; column <= last; column++) {
			int start = column;

			while (column <= last && trail_visited(trail, column, row))
				column++;
			if (column > start)
				dots_fill(plot, dot_at(across, trail_counts(trail, start), dots_width(plot)),
				          y,
				          dot_at(across, trail_counts(trail, column - 1), dots_width(plot)),
				          y, ROLE_CHART);
		}
	}
}

void plots_draw_path(struct area area, const struct trail *trail)
{
	struct area bottom = area_take_bottom(&area, AXIS_ROWS);
	struct area plot = area_part(area, PATH_GUTTER, 0, area.width, area.height);

	if (plot.width == 0 || plot.height == 0)
		return;

	int width = dots_width(plot), height = dots_height(plot);
	double per_dot = fmax((double)MAX(trail->right - trail->left, PATH_COUNTS_MIN) / (width - 1),
	                      (double)MAX(trail->bottom - trail->top, PATH_COUNTS_MIN) / (height - 1));
	struct ticks across =
		path_ticks(trail->left, trail->right, per_dot, width, plot.width / COLUMNS_PER_TICK);
	struct ticks down =
		path_ticks(trail->top, trail->bottom, per_dot, height, most_ticks_down(plot.height));

	draw_side_axis(area, PATH_GUTTER, &down, true);
	draw_bottom_axis(bottom, PATH_GUTTER, &across, "X");
	area_put(area, 0, area.height / 2, ROLE_LABEL, 'Y');
	draw_trail(plot, trail, &across, &down);
	area_put(plot, dot_at(&across, 0, width) / DOTS_PER_COLUMN, dot_at(&down, 0, height) / DOTS_PER_ROW,
	         ROLE_WARNING, area.canvas->glyphs->ring);
}
