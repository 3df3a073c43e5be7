/* The clock exchanges with firmware 2.0, one at a time. */
#include <math.h>

#include "probe/session_private.h"

#define REPLY_PATIENCE_US (250 * US_PER_MS)
#define MEASURING_SPACING_US (50 * US_PER_MS)
#define IDLE_SPACING_US US_PER_S
#define BURST_SPACING_US (2 * US_PER_MS / 3)
/* From the edge to the timer being read in its interrupt handler. */
#define STAMP_ERROR_US 5

void session_clock_burst(struct session *session, int count, int64_t now_us)
{
	session->burst_left = count;
	if (!session->asked_us)
		session->exchange_due_us = now_us;
}

/* At random, so that the exchanges do not all meet the USB frame at the same point. */
static void schedule(struct session *session, int64_t now_us)
{
	int64_t spacing_us = session->measuring ? MEASURING_SPACING_US : IDLE_SPACING_US;

	if (session->burst_left > 0)
		spacing_us = BURST_SPACING_US;
	session->asked_us = 0;
	session->exchange_due_us =
		now_us + llround((double)spacing_us * random_between(&session->random, 0.25, 1.75));
}

bool session_clock_reply(struct session *session, const struct message *message, int64_t now_us)
{
	if (!session->asked_us || message->number != session->tag)
		return false;
	clock_sync_add(&session->sync,
	               &(struct clock_exchange){
			       session->asked_us, now_us, (double)message->stamp / PROTOCOL_TICKS_PER_US,
			       (double)(message->stamp + message->held_ticks) / PROTOCOL_TICKS_PER_US });

	bool completes = session->burst_left > 0 && --session->burst_left == 0;

	schedule(session, now_us);
	return completes;
}

/* Between a touch and its click, or a click and its light, the loop must have nothing else to do. */
int64_t session_clock_deadline_us(const struct session *session)
{
	bool timing = session->status.state == SESSION_PENDING &&
	              (session->step == TOUCH_AWAITING_CLICK ||
	               (session->step == TOUCH_IN_LIGHT && session->shot.step != SHOT_SYNCING));

	return session->stamped && !timing ? session->exchange_due_us : NEVER;
}

void session_clock_tick(struct session *session, int64_t now_us)
{
	if (now_us < session_clock_deadline_us(session))
		return;
	session->tag = (uint8_t)(session->tag + 1) | 0x80;
	session->asked_us = now_us;
	session->exchange_due_us = now_us + REPLY_PATIENCE_US;
	session_send(session, (char[]){ (char)session->tag, '\0' }, false);
}

bool session_clock_locate(struct session *session, double probe_us, struct clock_fix *fix)
{
	if (!clock_sync_locate(&session->sync, probe_us, fix))
		return false;
	fix->bound_us += STAMP_ERROR_US;
	session->status.sync_bound_us = fix->bound_us;
	if (!isnan(fix->drift_ppm))
		session->status.drift_ppm = fix->drift_ppm;
	return true;
}
