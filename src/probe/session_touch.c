/* Matches each touch with a click of the left button. Whatever is in doubt becomes a miss, not a sample. */
#include <math.h>

#include "base/text.h"
#include "probe/session_private.h"

#define CLICK_AGE_MAX_US (200 * US_PER_MS)
#define CLICK_PATIENCE_US US_PER_S
#define ANSWER_PATIENCE_US US_PER_S
#define SWITCH_BOUNCE_US (25 * US_PER_MS)
/* Firmware before 1.3 does not wait for the tip to stay open, so lifting it can look like a touch. */
#define TIP_BOUNCE_US (80 * US_PER_MS)
/* In 1.x, the probe's loop and the USB frame can make TRIG this late. */
#define TRIG_DELAY_MAX_US (5 * US_PER_MS)
/* Beyond this, the click may well belong to a second touch that the busy probe did not report. */
#define PLAUSIBLE_MAX_MS 250
/* The probe waits no longer, so a greater figure is garbled. */
#define POSSIBLE_MAX_MS 3000
#define BURST_EXCHANGES 32

static bool counts(const struct session *session)
{
	return session->measuring || session->previewing;
}

static void note_miss(struct session *session, enum latency_miss miss)
{
	if (counts(session))
		session_emit(session, &(struct session_event){ SESSION_MISS, .miss = miss });
}

static void end_touch(struct session *session)
{
	session->status.armed |= session->status.firmware < FIRMWARE(1, 3);
	session_enter(session, SESSION_READY, NEVER);
}

void session_touch_abandon(struct session *session, enum latency_miss miss)
{
	if (session->status.state != SESSION_PENDING)
		return;
	if (session->step == TOUCH_IN_LIGHT) {
		session_shot_abandon(session, miss);
		return;
	}
	end_touch(session);
	note_miss(session, miss);
}

static void refuse(struct session *session, enum latency_miss miss)
{
	if (session->status.state == SESSION_PENDING && session->step != TOUCH_AWAITING_ANSWER)
		session_send(session, "X", true);
	session_touch_abandon(session, miss);
}

/* The click of a touch that gave no sample is not a second miss. */
static void excuse_click(struct session *session, int64_t now_us)
{
	if (!session->unused.kernel_us)
		session->excused_until_us = now_us + CLICK_AGE_MAX_US;
	session->last_click_was_used |= session->unused.kernel_us != 0;
	session->unused.kernel_us = 0;
}

static void give_sample(struct session *session, struct latency_sample sample)
{
	if (sample.flag == LATENCY_PLAIN && (sample.ms < 0 || sample.ms > PLAUSIBLE_MAX_MS))
		sample.flag = LATENCY_OUT_OF_RANGE;
	end_touch(session);
	if (counts(session))
		session_emit(session, &(struct session_event){ SESSION_SAMPLE, sample });
}

static void match(struct session *session, int64_t now_us)
{
	session->matched = session->unused;
	session->unused.kernel_us = 0;
	session->last_click_was_used = true;
	session->deadline_us = now_us + ANSWER_PATIENCE_US;
	session->step = session->stamped ? TOUCH_SYNCING : TOUCH_AWAITING_ANSWER;
	if (session->stamped)
		session_clock_burst(session, BURST_EXCHANGES, now_us);
	else
		session_send(session, "H", true);
}

static bool is_tip_bounce(const struct session *session, int64_t now_us)
{
	return session->status.firmware < FIRMWARE(1, 3) && session->last_click_was_used &&
	       (session->button_down || now_us - session->release_us < TIP_BOUNCE_US);
}

static void touch(struct session *session, const struct message *message, int64_t now_us)
{
	/* A waiting 1.x probe takes any byte for our answer, also a command that crossed its TRIG. */
	bool crossed = !session->stamped && (session->reply_due_us || session->light.asked);
	bool expected = session->status.optics.mode == LATENCY_PC &&
	                session->stamped == (message->kind == MESSAGE_STAMPED_TRIG);

	session_touch_abandon(session, MISS_TIMEOUT);
	session_touch_tick(session, now_us);
	session->status.touches++;
	session->status.armed = false;
	session->trig_us = now_us;
	session->touch_probe_us = (double)message->stamp / PROTOCOL_TICKS_PER_US;
	session->step = TOUCH_AWAITING_CLICK;
	session->excused_until_us = 0;
	session->status.state = SESSION_PENDING;
	session->deadline_us = now_us + CLICK_PATIENCE_US;
	if (!counts(session) || crossed || !expected) {
		excuse_click(session, now_us);
		refuse(session, MISS_TIMEOUT);
	} else if (session->overrun_us && now_us - session->overrun_us < CLICK_AGE_MAX_US) {
		excuse_click(session, now_us);
		refuse(session, MISS_OVERRUN);
	} else if (is_tip_bounce(session, now_us)) {
		refuse(session, MISS_BOUNCE);
	} else {
		if (session->unused.kernel_us)
			match(session, now_us);
		session_enter(session, SESSION_PENDING, session->deadline_us);
	}
}

static void take_answer(struct session *session, const struct message *message)
{
	struct latency_sample sample = { .ms = message->ms, .kernel_ms = NAN, .error_bound_ms = NAN };

	if (session->status.state != SESSION_PENDING)
		return;
	/* Something other than our H stopped its clock, or the figure cannot be. */
	if (session->step != TOUCH_AWAITING_ANSWER || fabs(message->ms) > POSSIBLE_MAX_MS) {
		session_touch_abandon(session, MISS_TIMEOUT);
		return;
	}
	if (session->matched.kernel_us < session->trig_us - TRIG_DELAY_MAX_US)
		sample.flag = LATENCY_CLICK_BEFORE_TOUCH;
	else if (message->kind == MESSAGE_DROP)
		sample.flag = LATENCY_OUT_OF_RANGE;
	give_sample(session, sample);
}

void session_touch_message(struct session *session, const struct message *message, int64_t now_us)
{
	if (message->kind == MESSAGE_TRIG || message->kind == MESSAGE_STAMPED_TRIG) {
		touch(session, message, now_us);
	} else if (message->kind == MESSAGE_LATENCY || message->kind == MESSAGE_DROP) {
		take_answer(session, message);
	} else if (message->kind == MESSAGE_SKIP) {
		session->status.touches++;
		session->status.armed = session->status.firmware < FIRMWARE(1, 3);
		excuse_click(session, now_us);
		note_miss(session, MISS_DISPLAY);
	} else {
		session_touch_abandon(session, MISS_TIMEOUT);
	}
}

void session_touch_synced(struct session *session)
{
	struct clock_fix fix;
	char result[32];

	/* The touch came before its TRIG, and not long before. */
	if (!session_clock_locate(session, session->touch_probe_us, &fix) ||
	    fix.host_us - fix.bound_us > (double)session->trig_us ||
	    fix.host_us < (double)(session->trig_us - CLICK_PATIENCE_US)) {
		refuse(session, MISS_NO_SYNC);
		return;
	}

	struct latency_sample sample = { .ms = ((double)session->matched.seen_us - fix.host_us) / 1000,
		                         .kernel_ms =
		                                 ((double)session->matched.kernel_us - fix.host_us) / 1000,
		                         .error_bound_ms = fix.bound_us / 1000 };

	if (sample.kernel_ms < 0)
		sample.flag = LATENCY_CLICK_BEFORE_TOUCH;
	TEXT_FORMAT(result, "=%.0f\n", sample.ms * 1000);
	session_send(session, result, true);
	give_sample(session, sample);
}

void session_touch_timed_out(struct session *session)
{
	if (session->step == TOUCH_IN_LIGHT)
		session_shot_timed_out(session);
	else if (session->step == TOUCH_SYNCING && session->burst_left < BURST_EXCHANGES)
		session_touch_synced(session);
	else if (session->step == TOUCH_SYNCING)
		refuse(session, MISS_NO_SYNC);
	else
		refuse(session, session->step == TOUCH_AWAITING_CLICK ? MISS_NO_CLICK : MISS_TIMEOUT);
}

static void press(struct session *session, int64_t kernel_us, int64_t now_us)
{
	bool is_bounce = session->release_us && kernel_us - session->release_us < SWITCH_BOUNCE_US;

	session->button_down = true;
	if (is_bounce || session->status.state < SESSION_READY)
		return;
	session->last_click_was_used = now_us < session->excused_until_us;
	session->excused_until_us = 0;
	if (session->last_click_was_used)
		return;
	if (session->status.optics.mode != LATENCY_PC) {
		session_shot_click(session, kernel_us, now_us);
		return;
	}
	if (session->unused.kernel_us)
		note_miss(session, MISS_NO_TOUCH);
	session->unused = (struct click){ kernel_us, now_us };
	if (session->status.state == SESSION_PENDING && session->step == TOUCH_AWAITING_CLICK)
		match(session, now_us);
}

void session_touch_report(struct session *session, const struct report *report, int64_t now_us)
{
	bool awaits_click = session->status.state == SESSION_PENDING && session->step == TOUCH_AWAITING_CLICK;

	if (report->kind == REPORT_OVERRUN)
		session->overrun_us = now_us;
	if (awaits_click && (report->kind == REPORT_OVERRUN || report->kind == REPORT_UNPLUG)) {
		excuse_click(session, now_us);
		refuse(session, report->kind == REPORT_OVERRUN ? MISS_OVERRUN : MISS_UNPLUG);
	}
	if (report->pressed & REPORT_LEFT_BUTTON)
		press(session, report->time_us, now_us);
	if (report->released & REPORT_LEFT_BUTTON) {
		session->button_down = false;
		session->release_us = report->time_us;
	}
}

int64_t session_touch_deadline_us(const struct session *session)
{
	return session->unused.kernel_us ? session->unused.kernel_us + CLICK_AGE_MAX_US + 1 : NEVER;
}

void session_touch_tick(struct session *session, int64_t now_us)
{
	if (now_us < session_touch_deadline_us(session))
		return;
	session->unused.kernel_us = 0;
	note_miss(session, MISS_NO_TOUCH);
}
