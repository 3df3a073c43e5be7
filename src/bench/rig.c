#include "bench/rig.h"

#include <stdlib.h>
#include <string.h>

#include "base/i18n.h"
#include "base/memory.h"
#include "base/text.h"
#include "probe/find.h"
#include "probe/simulator.h"

#define DEMO_SCENE_LEVEL 200
#define DEMO_FLASH_LEVEL 640

struct rig {
	struct bench *bench;
	struct rig_listener listener;
	struct session *session;
	struct loop_timer timer;
	bool hung_up, measuring;
	struct rig_log_line log[RIG_LOG_LINES];
	size_t log_count;

	struct serial *serial;
	char node[64];
	struct loop_source source;
	struct job closing;

	struct simulator *simulator;
	struct feed *mouse;
	struct random random;
	struct loop_timer finger;
};

static int64_t now_us(const struct rig *rig)
{
	return loop_now_us(rig->bench->loop);
}

/* After anything that may have moved a deadline. */
static void reschedule(struct rig *rig)
{
	int64_t deadline_us = session_deadline_us(rig->session);

	if (rig->simulator)
		deadline_us = MIN(deadline_us, simulator_deadline_us(rig->simulator));
	if (deadline_us == INT64_MAX)
		loop_cancel(rig->bench->loop, &rig->timer);
	else
		loop_at(rig->bench->loop, &rig->timer, deadline_us);
}

static void write_bytes(void *context, const uint8_t *bytes, size_t size)
{
	struct rig *rig = context;

	if (rig->simulator)
		simulator_write(rig->simulator, bytes, size, now_us(rig));
	else
		serial_write(rig->serial, bytes, size);
}

static void pass_event(void *context, const struct session_event *event)
{
	struct rig *rig = context;

	rig->listener.event(rig->listener.context, event);
}

static void keep_line(void *context, enum log_direction direction, const char *text)
{
	struct rig *rig = context;
	struct rig_log_line *line = &rig->log[rig->log_count++ % RIG_LOG_LINES];

	line->time_us = now_us(rig);
	line->direction = direction;
	TEXT_FORMAT(line->text, "%.*s", (int)strcspn(text, "\n"), text);
	if (rig->listener.logged)
		rig->listener.logged(rig->listener.context, line);
}

/* The time is taken after the read: the clock bounds need one at which the bytes had certainly arrived. */
static ssize_t receive(struct rig *rig)
{
	uint8_t bytes[512];
	ssize_t count = rig->simulator
	                        ? (ssize_t)simulator_read(rig->simulator, bytes, sizeof bytes, now_us(rig))
	                        : serial_read(rig->serial, bytes, sizeof bytes);

	if (count > 0)
		session_receive(rig->session, bytes, (size_t)count, now_us(rig));
	return count;
}

/* It reads first, so that nothing times out whose answer is waiting. */
static void tick(void *context)
{
	struct rig *rig = context;

	receive(rig);
	session_tick(rig->session, now_us(rig));
	reschedule(rig);
}

static void ready(void *context, bool hung_up)
{
	struct rig *rig = context;

	if (receive(rig) < 0 || hung_up) {
		loop_remove(rig->bench->loop, &rig->source);
		rig->hung_up = true;
		session_hang_up(rig->session);
	}
	reschedule(rig);
}

static struct rig *rig_new(struct bench *bench, const struct rig_listener *listener)
{
	struct rig *rig = mem_alloc(1, sizeof *rig);

	rig->bench = bench;
	rig->listener = *listener;
	rig->session = session_new(&(struct session_hooks){ write_bytes, pass_event, keep_line, rig }, true);
	rig->timer = (struct loop_timer){ .fire = tick, .context = rig };
	reschedule(rig);
	return rig;
}

static int find_only_probe(char node[64], struct error *error)
{
	struct probe_ports ports = find_probes();
	int status = ports.count == 1 ? 0 : ports.count ? -ENOTUNIQ : -ENODEV;

	if (status == 0) {
		text_copy(node, 64, ports.items[0].node);
	} else if (status == -ENOTUNIQ) {
		error_describe(error, _("there are several probes, among them %s and %s"),
		               ports.items[0].node, ports.items[1].node);
		error_remedy(error, _("Choose one with --port."));
	} else {
		error_describe(error, _("no probe is connected"));
		error_remedy(error,
		             _("Plug in the Teensy, or name its port with --port. --demo simulates one."));
	}
	find_release(&ports);
	return status;
}

int rig_open_port(const char *path, char node[64], struct serial **serial, struct error *error)
{
	int status = path ? 0 : find_only_probe(node, error);

	if (path)
		text_copy(node, 64, path);
	return status < 0 ? status : serial_open(path ? path : node, serial, error);
}

struct rig *rig_serial(struct bench *bench, struct serial *serial, const char *node,
                       const struct rig_listener *listener)
{
	struct rig *rig = rig_new(bench, listener);

	rig->serial = serial;
	TEXT_COPY(rig->node, node);
	rig->source = (struct loop_source){ serial_fd(serial), ready, rig };
	loop_add(bench->loop, &rig->source);
	bench->probes++;
	return rig;
}

static bool finger_is_wanted(const struct rig *rig)
{
	const struct light_status *light = &rig_status(rig)->optics;

	return !light->busy &&
	       (rig->measuring || light->mode == LATENCY_PC || light->flash == FLASH_LEARNING);
}

/* A game that takes two frames or so to show its shot. */
static void fire_flash(struct rig *rig)
{
	int64_t at_us = now_us(rig) + 18 * US_PER_MS + random_below(&rig->random, 7 * US_PER_MS);

	simulator_set_light(rig->simulator, DEMO_FLASH_LEVEL, at_us);
	simulator_set_light(rig->simulator, DEMO_SCENE_LEVEL, at_us + 40 * US_PER_MS);
}

static void click(void *context)
{
	struct rig *rig = context;
	int64_t hold_us = 60 * US_PER_MS + random_below(&rig->random, 30 * US_PER_MS);

	loop_after(rig->bench->loop, &rig->finger,
	           280 * US_PER_MS + random_below(&rig->random, 120 * US_PER_MS));
	if (rig_status(rig)->state != SESSION_READY || !finger_is_wanted(rig))
		return;
	simulator_touch(rig->simulator, hold_us, now_us(rig));
	if (rig_status(rig)->optics.mode == LATENCY_FLASH)
		fire_flash(rig);
	feed_demo_click(rig->mouse, hold_us);
	reschedule(rig);
}

struct rig *rig_demo(struct bench *bench, int firmware, uint64_t seed, const struct rig_listener *listener)
{
	struct simulator_setup setup = { firmware,    seed,          .drift_ppm = 23,
		                         .up_us = 60, .down_us = 40, .jitter_us = 120 };
	struct rig *rig = rig_new(bench, listener);

	rig->simulator = simulator_new(&setup, now_us(rig));
	rig->random.state = ~seed;
	rig->finger = (struct loop_timer){ .fire = click, .context = rig };
	return rig;
}

static void close_port(struct job *job)
{
	serial_close(CONTAINER_OF(job, struct rig, closing)->serial);
}

static void port_closed(struct job *job)
{
	free(CONTAINER_OF(job, struct rig, closing));
}

void rig_close(struct rig *rig)
{
	if (!rig)
		return;
	loop_cancel(rig->bench->loop, &rig->timer);
	loop_cancel(rig->bench->loop, &rig->finger);
	if (rig->serial) {
		loop_remove(rig->bench->loop, &rig->source);
		rig->bench->probes--;
	}
	/* Test mode would leave the probe's display frozen. */
	if (rig_status(rig)->test_mode && !rig->hung_up)
		write_bytes(rig, (const uint8_t *)"E", 1);
	session_free(rig->session);
	if (rig->simulator)
		simulator_free(rig->simulator);
	worker_post(rig->bench->devices, &rig->closing, close_port, port_closed);
}

void rig_demo_click(struct rig *rig, struct feed *mouse)
{
	rig->mouse = mouse;
	if (rig->simulator && mouse)
		loop_after(rig->bench->loop, &rig->finger, 300 * US_PER_MS);
	else
		loop_cancel(rig->bench->loop, &rig->finger);
}

void rig_demo_press_button(struct rig *rig, int button)
{
	if (rig->simulator)
		simulator_press_button(rig->simulator, button, now_us(rig));
	reschedule(rig);
}

void rig_demo_light(struct rig *rig, int level, int64_t at_us)
{
	simulator_set_light(rig->simulator, level, at_us);
	reschedule(rig);
}

void rig_mouse(struct rig *rig, const struct report *reports, size_t count)
{
	int64_t seen_us = 0;

	for (size_t i = 0; i < count; i++) {
		if (reports[i].kind == REPORT_FRAME && !reports[i].pressed && !reports[i].released)
			continue;
		seen_us = seen_us ? seen_us : now_us(rig);
		session_mouse(rig->session, &reports[i], seen_us);
	}
	if (seen_us)
		reschedule(rig);
}

void rig_set_measuring(struct rig *rig, bool measuring)
{
	rig->measuring = measuring;
	session_set_measuring(rig->session, measuring, now_us(rig));
	reschedule(rig);
}

void rig_set_previewing(struct rig *rig, bool previewing)
{
	session_set_previewing(rig->session, previewing);
}

void rig_set_test_mode(struct rig *rig, bool on)
{
	session_set_test_mode(rig->session, on, now_us(rig));
	reschedule(rig);
}

void rig_set_mode(struct rig *rig, enum latency_mode mode, bool comparator)
{
	if (rig->simulator && mode == LATENCY_FLASH)
		simulator_set_light(rig->simulator, DEMO_SCENE_LEVEL, now_us(rig));
	session_set_mode(rig->session, mode, comparator, now_us(rig));
	reschedule(rig);
}

void rig_ask_light(struct rig *rig, enum light_request request)
{
	session_ask_light(rig->session, request, now_us(rig));
	reschedule(rig);
}

void rig_note_flip(struct rig *rig, int64_t flip_us)
{
	session_note_flip(rig->session, flip_us);
}

void rig_calibrate(struct rig *rig)
{
	session_calibrate(rig->session, now_us(rig));
	reschedule(rig);
}

void rig_reset_statistics(struct rig *rig)
{
	session_reset_statistics(rig->session, now_us(rig));
	reschedule(rig);
}

const struct session_status *rig_status(const struct rig *rig)
{
	return session_status(rig->session);
}

const char *rig_node(const struct rig *rig)
{
	return rig->node;
}

bool rig_is_lost(const struct rig *rig, struct error *why)
{
	if (rig_status(rig)->state != SESSION_SILENT)
		return false;
	if (rig->hung_up) {
		error_describe(why, _("the probe on %s was unplugged"), rig->node);
		error_remedy(why, _("Plug it in again."));
	} else {
		error_describe(why, _("the device on %s does not answer as a latency probe"), rig->node);
		error_remedy(why, _("Check that it is the right port. 'mousebench flash' loads the firmware "
		                    "onto a Teensy 2.0."));
	}
	return true;
}

const struct rig_log_line *rig_log(const struct rig *rig, size_t age)
{
	return age < MIN(rig->log_count, RIG_LOG_LINES)
	               ? &rig->log[(rig->log_count - 1 - age) % RIG_LOG_LINES]
	               : NULL;
}
