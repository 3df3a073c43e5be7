#include "base/clock.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "base/text.h"

static int64_t read_us(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * US_PER_S + now.tv_nsec / 1000;
}

int64_t clock_monotonic_us(void)
{
	return read_us(CLOCK_MONOTONIC);
}

int64_t clock_wall_us(void)
{
	return read_us(CLOCK_REALTIME);
}

void clock_format_utc(char out[CLOCK_TEXT_SIZE], int64_t wall_us)
{
	time_t seconds = wall_us / US_PER_S;
	struct tm parts;

	strftime(out, CLOCK_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S", gmtime_r(&seconds, &parts));
	text_append(out, CLOCK_TEXT_SIZE, ".%03dZ", (int)(wall_us % US_PER_S / US_PER_MS));
}

void clock_format_local(char out[CLOCK_TEXT_SIZE], const char *utc, bool with_seconds)
{
	struct tm parts = { 0 };

	if (!strptime(utc, "%Y-%m-%dT%H:%M:%S", &parts)) {
		text_copy(out, CLOCK_TEXT_SIZE, utc);
		return;
	}

	time_t seconds = timegm(&parts);

	strftime(out, CLOCK_TEXT_SIZE, with_seconds ? "%Y-%m-%d %H:%M:%S" : "%Y-%m-%d %H:%M",
	         localtime_r(&seconds, &parts));
}

bool clock_parse_duration(const char *text, int64_t *duration_us)
{
	static const struct {
		const char *suffix;
		int64_t unit_us;
	} units[] = { { "", US_PER_S },      { "ms", US_PER_MS },  { "s", US_PER_S },  { "m", US_PER_MIN },
		      { "min", US_PER_MIN }, { "h", US_PER_HOUR }, { "d", US_PER_DAY } };
	size_t digits = strspn(text, "0123456789.");
	char number[24];
	double count;

	TEXT_FORMAT(number, "%.*s", (int)digits, text);
	if (digits >= sizeof number || !text_to_double(number, &count))
		return false;
	for (size_t i = 0; i < ARRAY_LEN(units); i++) {
		double total_us = round(count * (double)units[i].unit_us);

		if (strcmp(text + digits, units[i].suffix) == 0 && total_us >= 1 && total_us < 1e17) {
			*duration_us = (int64_t)total_us;
			return true;
		}
	}
	return false;
}

void clock_format_duration(char out[CLOCK_TEXT_SIZE], int64_t duration_us)
{
	long long seconds = duration_us / US_PER_S;

	if (duration_us < 100 * US_PER_S)
		text_format(out, CLOCK_TEXT_SIZE, "%.1f s", us_to_s(duration_us));
	else if (duration_us < US_PER_HOUR)
		text_format(out, CLOCK_TEXT_SIZE, "%lld min %02lld s", seconds / 60, seconds % 60);
	else
		text_format(out, CLOCK_TEXT_SIZE, "%lld h %02lld min", seconds / 3600, seconds / 60 % 60);
}
