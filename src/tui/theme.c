#include "tui/theme.h"

#include <curses.h>
#include <langinfo.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define DEFAULT_COLOR (-1)
#define BRIGHT_WHITE 15
#define GREY_256 244

struct style {
	short foreground, background;
	attr_t with_color, without_color;
	bool grey; /* where the terminal has a grey */
};

/* The terminal's own palette and background, so that it suits light and dark terminals alike. */
static const struct style styles[ROLE_COUNT] = {
	[ROLE_TEXT] = { DEFAULT_COLOR, DEFAULT_COLOR, A_NORMAL, A_NORMAL },
	[ROLE_LABEL] = { DEFAULT_COLOR, DEFAULT_COLOR, A_NORMAL, A_NORMAL, .grey = true },
	[ROLE_VALUE] = { DEFAULT_COLOR, DEFAULT_COLOR, A_BOLD, A_BOLD },
	[ROLE_BORDER] = { COLOR_BLUE, DEFAULT_COLOR, A_NORMAL, A_NORMAL, .grey = true },
	[ROLE_FOCUS] = { COLOR_CYAN, DEFAULT_COLOR, A_NORMAL, A_BOLD },
	[ROLE_TITLE] = { COLOR_CYAN, DEFAULT_COLOR, A_BOLD, A_BOLD },
	[ROLE_BRAND] = { COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE },
	[ROLE_KEY] = { DEFAULT_COLOR, DEFAULT_COLOR, A_BOLD, A_BOLD },
	[ROLE_KEY_LABEL] = { COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE },
	[ROLE_SELECTED] = { COLOR_BLACK, COLOR_CYAN, A_NORMAL, A_REVERSE },
	[ROLE_CHART] = { COLOR_CYAN, DEFAULT_COLOR, A_NORMAL, A_NORMAL },
	[ROLE_GOOD] = { COLOR_GREEN, DEFAULT_COLOR, A_NORMAL, A_NORMAL },
	[ROLE_WARNING] = { COLOR_YELLOW, DEFAULT_COLOR, A_NORMAL, A_NORMAL },
	[ROLE_ALERT] = { COLOR_RED, DEFAULT_COLOR, A_BOLD, A_BOLD },
	[ROLE_RECORDING] = { COLOR_WHITE, COLOR_RED, A_BOLD, A_REVERSE | A_BOLD },
	[ROLE_SIMULATED] = { COLOR_BLACK, COLOR_YELLOW, A_NORMAL, A_REVERSE },
	[ROLE_SIGNAL_GO] = { COLOR_BLACK, COLOR_GREEN, A_NORMAL, A_REVERSE },
	[ROLE_SIGNAL_WAIT] = { COLOR_WHITE, COLOR_RED, A_BOLD, A_NORMAL },
	[ROLE_SIGNAL_FULL] = { COLOR_WHITE, COLOR_BLUE, A_BOLD, A_BOLD },
	[ROLE_TARGET_BLACK] = { COLOR_WHITE, COLOR_BLACK, A_NORMAL, A_NORMAL },
	[ROLE_TARGET_WHITE] = { COLOR_BLACK, BRIGHT_WHITE, A_NORMAL, A_REVERSE },
};

/* clang-format off */
static const struct glyphs unicode = {
	{ U'─', U'│', U'╭', U'╮', U'╰', U'╯' }, { U'━', U'┃', U'┏', U'┓', U'┗', U'┛' },
	{ ' ', U'▁', U'▂', U'▃', U'▄', U'▅', U'▆', U'▇', U'█' }, U'┤', U'•', U'○', U'…', U'━', U'─',
	{ U'▀', U'▄', U'█' }, U'┬', .has_braille = true,
};

/* What the fonts of the Linux console hold. */
static const struct glyphs console = {
	{ U'─', U'│', U'┌', U'┐', U'└', U'┘' }, { U'═', U'║', U'╔', U'╗', U'╚', U'╝' },
	{ ' ', '_', '_', U'▄', U'▄', U'▄', U'█', U'█', U'█' }, U'┤', U'·', 'o', '~', U'═', U'─',
	{ U'▀', U'▄', U'█' }, U'┬',
};

static const struct glyphs plain = {
	{ '-', '|', '+', '+', '+', '+' }, { '=', '|', '#', '#', '#', '#' },
	{ ' ', '_', '_', '.', ':', ':', '#', '#', '#' }, '+', '*', 'o', '~', '=', '-',
	{ '\'', '.', ':' }, '+',
};
/* clang-format on */

const struct glyphs *theme_glyphs(bool ascii)
{
	const char *term = getenv("TERM");

	if (ascii || !term || text_starts_with(term, "vt") || strcmp(nl_langinfo(CODESET), "UTF-8") != 0)
		return &plain;
	return text_starts_with(term, "linux") ? &console : &unicode;
}

static short or_else(short color, short fallback)
{
	return (short)(color == DEFAULT_COLOR ? fallback : color);
}

void theme_install(uint32_t attributes[ROLE_COUNT], bool color)
{
	color = color && has_colors() && start_color() == OK;

	bool has_default = color && use_default_colors() == OK;

	for (int role = 0; role < ROLE_COUNT; role++) {
		const struct style *style = &styles[role];
		short foreground = (short)(style->grey && COLORS >= 256 ? GREY_256 : style->foreground);
		short background = (short)(style->background >= COLORS ? COLOR_WHITE : style->background);

		attributes[role] = style->without_color;
		if (!color)
			continue;
		init_pair((short)(role + 1), or_else(foreground, has_default ? DEFAULT_COLOR : COLOR_WHITE),
		          or_else(background, has_default ? DEFAULT_COLOR : COLOR_BLACK));
		attributes[role] = style->with_color | (attr_t)COLOR_PAIR(role + 1);
	}
}
