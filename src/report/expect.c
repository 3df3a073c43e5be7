#include "report/expect.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"

#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"
#define OPERATOR_CHARACTERS "<>=!"
#define SHORT_DIGITS 7
#define LIMIT_COLUMN 11

static const char *operator_of(const struct limit *limit)
{
	return limit->at_least ? ">=" : "<=";
}

static double rounded(double number, int digits)
{
	char text[32];

	TEXT_FORMAT(text, "%.*g", digits, number);
	return strtod(text, NULL);
}

/* The length of the key or index at the start of `*cursor`, which moves to its first character. */
static size_t next_step(const char **cursor, bool first, const char **end)
{
	bool is_index = !first && **cursor == '[';

	if (!first && !is_index && **cursor != '.')
		return 0;
	*cursor += !first;

	size_t length = strspn(*cursor, is_index ? "0123456789" : KEY_CHARACTERS);

	if (is_index && (*cursor)[length] != ']')
		return 0;
	*end = *cursor + length + is_index;
	return length;
}

static bool take_path(char path[EXPECT_PATH_SIZE], const char *text)
{
	if (strlen(text) >= EXPECT_PATH_SIZE)
		return false;
	path[0] = '\0';
	do {
		const char *end = text;
		size_t length = next_step(&text, !path[0], &end);

		if (length == 0)
			return false;
		text_append(path, EXPECT_PATH_SIZE, "%s%.*s", path[0] ? "." : "", (int)length, text);
		text = end;
	} while (*text);
	return true;
}

static int refuse_bare(const char *text, struct error *error)
{
	error_describe(error, _("the limit '%s' has no >= or <="), text);
	error_remedy(error, _("Quote it, as in 'rate.stability_pct>=95', or the shell takes the rest for a "
	                      "redirection."));
	return -EINVAL;
}

/* Cuts up `copy`, which holds the same as `text`. */
static int parse(const char *text, char *copy, struct limit *limit, struct error *error)
{
	char *sign = copy + strcspn(copy, OPERATOR_CHARACTERS);
	size_t length = strspn(sign, OPERATOR_CHARACTERS);

	if (length == 0)
		return refuse_bare(text, error);
	if (length != 2 || !(text_starts_with(sign, ">=") || text_starts_with(sign, "<="))) {
		error_describe(error, _("the limit '%s' has the operator %.*s"), text, (int)length, sign);
		error_remedy(error, _("Only >= and <= are known. For an exact value, give both."));
		return -EINVAL;
	}
	limit->at_least = *sign == '>';
	*sign = '\0';
	if (!take_path(limit->path, text_trim(copy))) {
		error_describe(error, _("the limit '%s' does not start with a path in the JSON result"),
		               text);
		error_remedy(error, _("Write one like rate.stability_pct or power.devices.0.suspends."));
		return -EINVAL;
	}
	if (!text_to_double(text_trim(sign + length), &limit->bound) ||
	    !isfinite(rounded(limit->bound, DBL_DIG))) {
		error_describe(error, _("the limit '%s' does not end in a number"), text);
		error_remedy(error, _("Write one number, such as 99.5, with no unit and no comma."));
		return -EINVAL;
	}
	limit->bound = rounded(limit->bound, DBL_DIG);
	return 0;
}

int expect_parse(const char *text, struct limit *limit, struct error *error)
{
	char *copy = mem_strdup(text);
	struct limit parsed;
	int status = parse(text, copy, &parsed, error);

	free(copy);
	if (status == 0)
		*limit = parsed;
	return status;
}

/* Parses a list's first limit and steps past it. `*rest` is NULL after the last. */
static int next_limit(char **rest, struct limit *limit, struct error *error)
{
	bool is_list = strchr(*rest, ',');
	const char *item = text_trim(strsep(rest, ","));
	int status = expect_parse(item, limit, error);

	if (status < 0 && (is_list || !*item || strchr("0123456789", *item)) &&
	    !strpbrk(item, OPERATOR_CHARACTERS))
		error_remedy(error, _("Commas go only between limits; a number takes a decimal point."));
	return status;
}

int expect_normalise(char *list, size_t size, struct error *error)
{
	char *copy = mem_strdup(list), *rest = copy, *spelt = mem_alloc(size + 1, 1);
	struct limit limit;
	int status = 0;

	while (rest && (status = next_limit(&rest, &limit, error)) == 0)
		text_append(spelt, size + 1, "%s%s%.15g%s", limit.path, operator_of(&limit), limit.bound,
		            rest ? ", " : "");
	if (status == 0 && strlen(spelt) >= size)
		status = error_set(error, EINVAL, _("the limits take more than %zu bytes"), size - 1);
	if (status == 0)
		text_copy(list, size, spelt);
	free(copy);
	free(spelt);
	return status;
}

static const char *why_no_number(const json_t *document, const char *path)
{
	const char *why = json_string_value(json_object_get(json_at(document, "unavailable"), path));
	const json_t *value = json_at(document, path);

	if (!value)
		return N_("not in this result");
	if (!json_is_null(value))
		return N_("not a number");
	return why && *why ? why : N_("no data");
}

static json_t *judge(const json_t *document, const struct limit *limit, const char *source)
{
	json_t *entry = json_pack("{ss ss sf ss sn sn}", "path", limit->path, "operator", operator_of(limit),
	                          "bound", limit->bound, "source", source, "value", "met");
	/* As the JSON prints it, so that a fresh run and its archived self get the same answer. */
	double value = rounded(json_number_at(document, limit->path), DBL_DIG);

	if (isnan(value)) {
		json_put(entry, "why", json_text(why_no_number(document, limit->path)));
	} else {
		json_put(entry, "value", json_copy(json_at(document, limit->path)));
		json_put(entry, "met",
		         json_boolean(limit->at_least ? value >= limit->bound : value <= limit->bound));
	}
	return entry;
}

/* A profile serves every kind of run, so its limit on the rate must not spoil a power audit. */
static bool applies(const json_t *document, const struct limit *limit)
{
	char section[EXPECT_PATH_SIZE];

	TEXT_FORMAT(section, "%.*s", (int)strcspn(limit->path, "."), limit->path);
	return json_at(document, section) || strcmp(section, json_text_at(document, "kind")) == 0;
}

json_t *expect_judge(const json_t *document, const char *const *given, size_t count)
{
	json_t *judged = json_copy((json_t *)document), *limits = json_array();
	char *copy = mem_strdup(json_text_at(document, "settings.expect"));
	struct limit limit;
	struct error unused;

	for (size_t i = 0; i < count; i++) {
		if (expect_parse(given[i], &limit, &unused) == 0)
			json_array_append_new(limits, judge(document, &limit, "option"));
	}
	for (char *rest = copy; rest;) {
		if (next_limit(&rest, &limit, &unused) == 0 && applies(document, &limit))
			json_array_append_new(limits, judge(document, &limit, "profile"));
	}
	if (json_array_size(limits) > 0)
		json_object_set(judged, "limits", limits);
	json_decref(limits);
	free(copy);
	return judged;
}

void expect_spell_number(char out[EXPECT_NUMBER_SIZE], double number, int digits)
{
	int decimals = number == 0 ? 0 : MAX(digits - 1 - (int)floor(log10(fabs(number))), 0);

	text_format(out, EXPECT_NUMBER_SIZE, "%.*f", decimals, number == 0 ? 0 : number);
	if (decimals == 0)
		return;

	size_t length = strlen(out);

	while (out[length - 1] == '0')
		length--;
	out[length - (out[length - 1] == '.')] = '\0';
}

void expect_spell_value(char out[EXPECT_NUMBER_SIZE], const json_t *entry)
{
	double value = json_number_at(entry, "value");
	bool close = rounded(value, SHORT_DIGITS) == rounded(json_number_at(entry, "bound"), SHORT_DIGITS);

	expect_spell_number(out, value, close ? DBL_DIG : SHORT_DIGITS);
}

void expect_write_entry(struct layout *layout, const json_t *entry)
{
	const json_t *met = json_at(entry, "met");
	char value[EXPECT_NUMBER_SIZE];

	if (json_is_null(met)) {
		layout_put(layout, "  %s", _("unknown"));
		TEXT_COPY(value, _(json_text_at(entry, "why")));
	} else {
		layout_put(layout, "  %s", json_is_true(met) ? _("met") : _("FAILED"));
		expect_spell_value(value, entry);
	}
	layout_tab(layout, LIMIT_COLUMN);
	layout_wrap(layout, "%s%s%.15g: %s", json_text_at(entry, "path"), json_text_at(entry, "operator"),
	            json_number_at(entry, "bound"), value);
}

void expect_write(struct layout *layout, const json_t *document)
{
	const json_t *limits = json_at(document, "limits"), *entry;
	size_t i;

	if (limits)
		layout_heading(layout, _("Limits"));
	json_array_foreach(limits, i, entry)
		expect_write_entry(layout, entry);
}
