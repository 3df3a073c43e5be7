/*
 * The light modes. The probe announces no touch there, so a shot begins for us with its click or its result:
 *
 *   click --> AWAITING_RESULT --light--> SYNCING (2.0) --> sample
 *   flash --> AWAITING_CLICK --click-------^
 */
#include <math.h>
#include <string.h>

#include "base/macros.h"
#include "probe/session_private.h"

/* The probe makes commands wait while it watches the light, which can take 1 s. */
#define COMMAND_PATIENCE_US (1500 * US_PER_MS)
#define MODE_TRIES 3
#define MODE_COMMANDS "TGgOFNE"
/* The probe gives up 400 ms after the touch. */
#define RESULT_PATIENCE_US (600 * US_PER_MS)
#define LATE_CLICK_US (200 * US_PER_MS)
#define SYNC_PATIENCE_US US_PER_S
#define BURST_EXCHANGES 32
#define LOWEST_MS 0.5
#define HIGHEST_MS 350
/* A greater figure is garbled. */
#define POSSIBLE_MAX_MS 3000

static void announce(struct session *session)
{
	session->status.optics.busy = session->light.asked || session->light.queue[0];
	session_emit(session, &(struct session_event){ SESSION_CHANGED });
}

static void unqueue(struct light_link *light, const char *commands)
{
	char *kept = light->queue;

	for (const char *command = light->queue; *command; command++)
		if (!strchr(commands, *command))
			*kept++ = *command;
	*kept = '\0';
}

/* No command is in the queue twice, so there is always room. */
static void enqueue(struct session *session, const char *commands, int64_t now_us)
{
	struct light_link *light = &session->light;

	unqueue(light, commands);
	memcpy(light->queue + strlen(light->queue), commands, strlen(commands) + 1);
	if (!light->asked)
		light->due_us = now_us;
	session->status.optics.busy = true;
}

static void forget_reading(struct light_status *optics, char command)
{
	optics->has_dark &= command != 'D';
	optics->has_bright &= command != 'D' && command != 'W';
	optics->has_flicker &= command != 'D' && command != 'Z';
}

void session_set_mode(struct session *session, enum latency_mode mode, bool comparator, int64_t now_us)
{
	static const char *const commands[LATENCY_MODE_COUNT] = {
		[LATENCY_PC] = "NE",
		[LATENCY_PHOTON] = "TgO",
		[LATENCY_FLASH] = "TgF",
	};

	session->light.wanted = mode;
	session->light.wants_comparator = comparator && mode == LATENCY_PHOTON;
	unqueue(&session->light, MODE_COMMANDS);
	enqueue(session, session->light.wants_comparator ? "TGO" : commands[mode], now_us);
}

void session_ask_light(struct session *session, enum light_request request, int64_t now_us)
{
	static const char *const commands[] = {
		[LIGHT_TAKE_DARK] = "D",
		[LIGHT_TAKE_BRIGHT] = "W",
		[LIGHT_TAKE_FLICKER] = "Z",
		[LIGHT_LEARN_FLASH] = "F",
	};

	forget_reading(&session->status.optics, commands[request][0]);
	enqueue(session, commands[request], now_us);
}

static bool can_have_wanted_mode(const struct session *session)
{
	if (session->light.wanted == LATENCY_FLASH || session->light.wants_comparator)
		return session->stamped;
	return session->status.firmware >= FIRMWARE(1, 5);
}

static void give_up_mode(struct session *session)
{
	unqueue(&session->light, MODE_COMMANDS);
	session->light.wanted = session->status.optics.mode;
	session->light.wants_comparator = false;
}

static bool is_worth_sending(const struct session *session, char command)
{
	if (command == 'E')
		return !session->wants_test_mode;
	if (command == 'F')
		return session->light.wanted == LATENCY_FLASH;
	if (strchr("GgZ", command))
		return session->stamped;
	return session->status.firmware >= FIRMWARE(1, 5);
}

static void ask(struct session *session, char command, int64_t now_us)
{
	session->light.asked = command;
	session->light.tries++;
	session->light.due_us = now_us + COMMAND_PATIENCE_US;
	forget_reading(&session->status.optics, command);
	session_send(session, (char[]){ command, '\0' }, true);
}

/* A reading is not asked for again: the target may show something else by now. */
static void command_timed_out(struct session *session, int64_t now_us)
{
	struct light_link *light = &session->light;
	bool sets_mode = strchr(MODE_COMMANDS, light->asked);

	if (sets_mode && light->tries < MODE_TRIES) {
		ask(session, light->asked, now_us);
		return;
	}
	if (sets_mode)
		give_up_mode(session);
	light->asked = 0;
	announce(session);
}

int64_t session_light_due_us(const struct session *session)
{
	return session->status.optics.busy ? session->light.due_us : NEVER;
}

void session_light_command(struct session *session, int64_t now_us)
{
	struct light_link *light = &session->light;

	if (session->status.state == SESSION_SILENT) {
		light->asked = light->queue[0] = 0;
	} else if (light->asked) {
		command_timed_out(session, now_us);
		return;
	}
	if (!can_have_wanted_mode(session))
		give_up_mode(session);
	while (light->queue[0] && !light->asked) {
		char command = light->queue[0];

		unqueue(light, (char[]){ command, '\0' });
		light->tries = 0;
		if (is_worth_sending(session, command))
			ask(session, command, now_us);
	}
	if (!light->asked)
		announce(session);
}

static bool is_learning(const struct session *session)
{
	return session->status.optics.mode == LATENCY_FLASH && session->status.optics.flash != FLASH_READY;
}

static bool is_in_shot(const struct session *session)
{
	return session->status.state == SESSION_PENDING && session->step == TOUCH_IN_LIGHT;
}

static void begin_shot(struct session *session)
{
	session->shot = (struct shot){ .learning = is_learning(session) };
	session->step = TOUCH_IN_LIGHT;
}

static void wait_in_shot(struct session *session, enum shot_step step, int64_t deadline_us)
{
	session->shot.step = step;
	session_enter(session, SESSION_PENDING, deadline_us);
}

static void end_shot(struct session *session, const struct session_event *outcome)
{
	bool counts = (session->measuring || session->previewing) && !session->shot.learning;

	session_enter(session, SESSION_READY, NEVER);
	if (counts)
		session_emit(session, outcome);
}

static void miss_shot(struct session *session, enum latency_miss miss)
{
	end_shot(session, &(struct session_event){ SESSION_MISS, .miss = miss });
}

static void give_sample(struct session *session)
{
	end_shot(session, &(struct session_event){ SESSION_SAMPLE, session->shot.sample });
}

/* The light came before its line did, and not long before. */
static bool locate_touch(struct session *session, struct clock_fix *fix)
{
	const struct shot *shot = &session->shot;

	if (session->burst_left == BURST_EXCHANGES ||
	    !session_clock_locate(session, shot->touch_probe_us, fix))
		return false;

	double way_us = (double)shot->result_us - (fix->host_us + shot->sample.ms * 1000);

	/* The touch may have been a while ago, so the two clocks' rates count too: 0.1% covers any crystal.
	 */
	return way_us > -fix->bound_us - shot->sample.ms && way_us < SYNC_PATIENCE_US;
}

void session_light_synced(struct session *session)
{
	struct latency_sample *sample = &session->shot.sample;
	int64_t click_us = session->shot.click_us;
	struct clock_fix fix;

	if (locate_touch(session, &fix)) {
		sample->kernel_ms = ((double)click_us - fix.host_us) / 1000;
		sample->error_bound_ms = fix.bound_us / 1000;
		if (sample->kernel_ms < 0 && sample->flag == LATENCY_PLAIN)
			sample->flag = LATENCY_CLICK_BEFORE_TOUCH;
		if (session->flip_us >= click_us) {
			sample->light.kernel_to_flip_ms = us_to_ms(session->flip_us - click_us);
			sample->light.flip_to_light_ms =
				sample->ms - sample->kernel_ms - sample->light.kernel_to_flip_ms;
		}
	}
	if (session->status.optics.mode == LATENCY_PHOTON &&
	    sample->ms < sample->kernel_ms - sample->error_bound_ms)
		miss_shot(session, MISS_NO_CLICK);
	else
		give_sample(session);
}

void session_light_abandon(struct session *session, enum latency_miss miss)
{
	if (session->shot.step == SHOT_SYNCING)
		session_light_synced(session);
	else
		miss_shot(session, miss);
}

void session_light_timed_out(struct session *session)
{
	session_light_abandon(session, session->shot.click_us ? MISS_NO_TOUCH : MISS_NO_CLICK);
}

static void have_click_and_light(struct session *session, int64_t now_us)
{
	if (!session->shot.stamped) {
		give_sample(session);
		return;
	}
	session_clock_burst(session, BURST_EXCHANGES, now_us);
	wait_in_shot(session, SHOT_SYNCING, now_us + SYNC_PATIENCE_US);
}

void session_light_click(struct session *session, int64_t kernel_us, int64_t now_us)
{
	if (is_in_shot(session) && session->shot.step == SHOT_AWAITING_CLICK) {
		session->shot.click_us = kernel_us;
		have_click_and_light(session, now_us);
		return;
	}
	session_touch_abandon(session, MISS_NO_TOUCH);
	begin_shot(session);
	session->shot.click_us = kernel_us;
	wait_in_shot(session, SHOT_AWAITING_RESULT, now_us + RESULT_PATIENCE_US);
}

/* Of several flips in one shot, the first made the light. */
void session_note_flip(struct session *session, int64_t flip_us)
{
	if (!is_in_shot(session) || session->flip_us < session->shot.click_us)
		session->flip_us = flip_us;
}

static struct latency_sample sample_in(const struct message *message)
{
	bool stamped = message->kind == MESSAGE_LIGHT_AT, dropped = message->kind == MESSAGE_OPTICAL_DROP;
	bool has_raw = !dropped && message->number >= 0 && message->number <= PROTOCOL_LIGHT_MAX;
	double ms = stamped ? (double)message->ticks / PROTOCOL_TICKS_PER_US / 1000 : message->ms;

	return (struct latency_sample){
		.ms = ms,
		.flag = dropped || ms < LOWEST_MS || ms > HIGHEST_MS ? LATENCY_OUT_OF_RANGE : LATENCY_PLAIN,
		.kernel_ms = NAN,
		.error_bound_ms = NAN,
		.light = { true, has_raw ? message->number : -1, NAN, NAN },
	};
}

/* A click that is still to come is not a second miss. */
static void refuse_shot(struct session *session, enum latency_miss miss, int64_t now_us)
{
	if (!session->shot.click_us)
		session->excused_until_us = now_us + LATE_CLICK_US;
	miss_shot(session, miss);
}

/* Our target turns white only once we have seen the click, but a game may see it before we do. */
static void take_light(struct session *session, const struct message *message, int64_t now_us)
{
	struct shot *shot = &session->shot;

	shot->sample = sample_in(message);
	shot->stamped = session->stamped && message->kind == MESSAGE_LIGHT_AT;
	shot->touch_probe_us = (double)message->stamp / PROTOCOL_TICKS_PER_US;
	shot->result_us = now_us;
	if (fabs(shot->sample.ms) > POSSIBLE_MAX_MS)
		refuse_shot(session, MISS_TIMEOUT, now_us);
	else if (shot->click_us)
		have_click_and_light(session, now_us);
	else if (session->status.optics.mode == LATENCY_FLASH)
		wait_in_shot(session, SHOT_AWAITING_CLICK, now_us + LATE_CLICK_US);
	else
		refuse_shot(session, MISS_NO_CLICK, now_us);
}

void session_light_result(struct session *session, const struct message *message, int64_t now_us)
{
	if (session->status.state < SESSION_READY || session->status.optics.mode == LATENCY_PC)
		return;
	if (!is_in_shot(session) || session->shot.step != SHOT_AWAITING_RESULT) {
		session_touch_abandon(session, MISS_NO_CLICK);
		begin_shot(session);
	}
	session->status.touches++;
	session->excused_until_us = 0;
	if (message->kind == MESSAGE_FLASH_LEARNT || message->kind == MESSAGE_FLASH_READY) {
		session->shot.learning = true;
		refuse_shot(session, MISS_UNCALIBRATED, now_us);
	} else if (message->kind == MESSAGE_OPTICAL_TIMEOUT) {
		miss_shot(session, session->shot.click_us ? MISS_NO_LIGHT : MISS_NO_CLICK);
	} else if (message->kind == MESSAGE_NOT_DARK) {
		refuse_shot(session, MISS_NOT_DARK, now_us);
	} else if (message->kind == MESSAGE_UNCALIBRATED) {
		refuse_shot(session, MISS_UNCALIBRATED, now_us);
	} else {
		take_light(session, message, now_us);
	}
}

/* O is answered by PHOTON:ON and then a calibration, which must not pass for the answer to a D or W. */
static bool answers(char command, enum message_kind kind)
{
	static const struct {
		char command;
		enum message_kind kind;
	} pairs[] = {
		{ 'T', MESSAGE_TEST_ON },           { 'E', MESSAGE_TEST_OFF },
		{ 'G', MESSAGE_SENSOR_COMPARATOR }, { 'g', MESSAGE_SENSOR_ADC },
		{ 'O', MESSAGE_LIGHT_LEVELS },      { 'N', MESSAGE_PHOTON_OFF },
		{ 'D', MESSAGE_LIGHT_LEVELS },      { 'W', MESSAGE_LIGHT_LEVELS },
		{ 'Z', MESSAGE_FLICKER },           { 'F', MESSAGE_FLASH_STILL },
	};

	for (size_t i = 0; i < ARRAY_LEN(pairs); i++)
		if (pairs[i].command == command)
			return pairs[i].kind == kind;
	return false;
}

static void take_reading(struct light_status *optics, char command, const int *numbers)
{
	if (command == 'D' || command == 'W') {
		optics->has_dark |= command == 'D';
		optics->has_bright |= command == 'W';
		optics->dark = numbers[0];
		optics->bright = numbers[1];
		optics->threshold = numbers[2];
		optics->rising = numbers[3] != 0;
	} else if (command == 'Z') {
		optics->has_flicker = true;
		optics->flicker_min = numbers[0];
		optics->flicker_max = numbers[1];
	}
}

static void enter_mode(struct light_status *optics, enum latency_mode mode)
{
	optics->mode = mode;
	optics->flash = mode == LATENCY_FLASH ? FLASH_STILL : FLASH_OFF;
	optics->shots_learnt = optics->flash_excursion = optics->flash_slope = 0;
}

static void take_learning(struct session *session, const struct message *message, int64_t now_us)
{
	struct light_status *optics = &session->status.optics;
	bool ready = message->kind == MESSAGE_FLASH_READY;

	optics->flash = ready ? FLASH_READY : FLASH_LEARNING;
	optics->shots_learnt = ready ? optics->shots_learnt + 1 : message->number;
	if (ready) {
		optics->flash_excursion = message->numbers[0];
		optics->flash_slope = message->numbers[1];
	}
	if (optics->shots_learnt > 0)
		session_light_result(session, message, now_us);
}

void session_light_news(struct session *session, const struct message *message, int64_t now_us)
{
	struct light_link *light = &session->light;
	struct light_status *optics = &session->status.optics;
	enum message_kind kind = message->kind;

	if (answers(light->asked, kind)) {
		take_reading(optics, light->asked, message->numbers);
		/* It is already out of date if it has been asked for again. */
		for (const char *command = light->queue; *command; command++)
			forget_reading(optics, *command);
		light->asked = 0;
		light->due_us = now_us;
	}
	if (kind == MESSAGE_PHOTON_ON || kind == MESSAGE_PHOTON_OFF) {
		enter_mode(optics, kind == MESSAGE_PHOTON_ON ? LATENCY_PHOTON : LATENCY_PC);
	} else if (kind == MESSAGE_FLASH_STILL) {
		enter_mode(optics, LATENCY_FLASH);
		session->shot.learning |= session->shot.step == SHOT_AWAITING_RESULT;
	} else if ((kind == MESSAGE_FLASH_LEARNT || kind == MESSAGE_FLASH_READY) && is_learning(session)) {
		take_learning(session, message, now_us);
	}
	announce(session);
}
