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

bool photon_is_seen(const struct photon *photon, uint16_t level)
{
	uint16_t threshold = photon_threshold(photon);

	return photon_is_rising(photon) ? level >= threshold : level <= threshold;
}
