#include "bench/request.h"

#include "base/i18n.h"
#include "base/text.h"

void request_take_default(struct request *request, enum general_key key)
{
	const struct general *general = &request->general;

	if (key == KEY_OF_SAMPLES)
		request->samples = general_count(general, key);
	else if (key == KEY_OF_RUNS)
		request->runs = general_count(general, key);
	else if (key == KEY_OF_DISTANCE)
		request->distance_mm = 0;
	else if (key == KEY_OF_GRAB)
		request->grab = (enum grab_policy)general_choice(general, key);
	else if (key == KEY_OF_SAVE)
		request->save = general_choice(general, key);
}

int request_load_config(const struct request *request, struct config **config, struct error *error)
{
	return config_load(request->system_config_path, request->config_path, config, error);
}

int request_find_profile(const struct request *request, const struct config *config, const char *name,
                         const struct profile **profile, struct error *error)
{
	*profile = config_find(config, name);
	if (*profile)
		return 0;
	error_describe(error, _("there is no profile '%s' in %s"), name, request->config_path);
	error_remedy(error, _("'mousebench profile list' shows the profiles."));
	return -ENOENT;
}

int request_save_profile(const struct request *request, const struct profile *before,
                         const struct profile *after, struct error *error)
{
	if (before)
		return config_update_profile(request->system_config_path, request->config_path, before, after,
		                             error);
	return config_save_profile(request->system_config_path, request->config_path, NULL, after, error);
}

const struct profile *request_stored_profile(const struct request *request, const struct config *config,
                                             const struct device *device)
{
	if (request->profile)
		return config_find(config, request->profile);
	return device ? config_match(config, device) : NULL;
}

int request_profile(const struct request *request, const struct config *config, const struct device *device,
                    struct profile *profile, struct error *error)
{
	const struct profile *stored = request_stored_profile(request, config, device);
	int status = 0;

	if (request->base && !request->profile)
		stored = request->base;
	*profile = stored ? *stored : (struct profile){ 0 };
	if (request->profile)
		status = request_find_profile(request, config, request->profile, &stored, error);
	/* That fault is a resolution other than the stated one, so one has to be stated. */
	if (device && device->simulated && request->demo_faults & DEMO_FAULT(CPI) &&
	    !profile->values[PROFILE_DPI][0])
		TEXT_FORMAT(profile->values[PROFILE_DPI], "%d", ACT_CPI);
	for (size_t i = 0; i < request->setting_count && status == 0; i++)
		status = profile_assign(profile, request->settings[i], error);
	return status;
}

struct demo_setup request_demo(const struct request *request, const struct profile *profile)
{
	double rate_hz = request->demo_rate_hz > 0 ? request->demo_rate_hz
	                                           : profile_number(profile, PROFILE_EXPECTED_HZ);

	if (rate_hz <= 0)
		rate_hz = request->usual_demo_rate_hz;
	return (struct demo_setup){ .seed = request->demo_seed,
		                    .faults = request->demo_faults,
		                    .rate_hz = rate_hz > 0 ? CLAMP(rate_hz, DEMO_RATE_MIN_HZ, DEMO_RATE_HZ)
		                                           : DEMO_RATE_HZ };
}

struct run_setup request_run(const struct request *request, const struct profile *profile)
{
	return (struct run_setup){ .duration_us = request->duration_us
		                                          ? request->duration_us
		                                          : general_duration_us(&request->general),
		                   .wait_us = request->wait_us,
		                   .grab = request->grab,
		                   .hold_cstates = request->hold_cstates,
		                   .archive_path = request->save ? request->archive_path : NULL,
		                   .name = request->name,
		                   .profile = profile };
}

struct run_setup request_test(const struct request *request, const struct profile *profile, enum test test)
{
	struct run_setup setup = request_run(request, profile);

	setup.test = test;
	setup.guided = test_info(test)->step_count > 0 && !request->duration_us;
	setup.distance_mm =
		request->distance_mm > 0 ? request->distance_mm : general_distance_mm(&request->general);
	if (setup.guided)
		setup.duration_us = 0;
	return setup;
}

struct power_setup request_power(const struct request *request, const struct profile *profile)
{
	return (struct power_setup){ .scope = { .root = "" },
		                     .wait_us = request->wait_us,
		                     .archive_path = request->save ? request->archive_path : NULL,
		                     .name = request->name,
		                     .profile = profile };
}
