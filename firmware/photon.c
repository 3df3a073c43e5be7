#include "photon.h"

#include "light.h"

enum {
	LEAST_SEPARATION = 60
};

void photon_learn(struct photon *photon, bool bright)
{
	if (bright) {
		photon->bright = light_mean();
		photon->has_bright = true;
	} else {
		photon->dark = light_mean();
		photon->has_dark = true;
	}
}

bool photon_is_rising(const struct photon *photon)
{
	return photon->bright > photon->dark;
}

bool photon_is_calibrated(const struct photon *photon)
{
	uint16_t apart =
		photon_is_rising(photon) ? photon->bright - photon->dark : photon->dark - photon->bright;

	return photon->has_dark && photon->has_bright && apart >= LEAST_SEPARATION;
}

uint16_t photon_threshold(const struct photon *photon)
{
	return (photon->dark + photon->bright) / 2;
}

static void sample(struct photon *photon)
{
	light_start();
	photon->sampled_at = timer_now();
}

void photon_start(struct photon *photon)
{
	photon->seen_dark = false;
	sample(photon);
}

enum photon_outcome photon_poll(struct photon *photon)
{
	if (!light_result(&photon->level))
		return PHOTON_WAITING;

	uint16_t threshold = photon_threshold(photon);

	if (photon_is_rising(photon) ? photon->level >= threshold : photon->level <= threshold)
		return photon->seen_dark ? PHOTON_CROSSED : PHOTON_NOT_DARK;
	photon->seen_dark = true;
	sample(photon);
	return PHOTON_WAITING;
}
