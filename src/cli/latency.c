#include <signal.h>
#include <unistd.h>

#include "base/i18n.h"
#include "base/text.h"
#include "bench/latency_run.h"
#include "cli/console.h"
#include "cli/output.h"
#include "cli/setup.h"
#include "report/latency_prose.h"

struct latency_command {
	struct bench bench;
	struct console *console;
	struct rig *rig;
	struct latency_run *run;
	size_t wanted;
	bool logs;
};

static void show_progress(struct latency_command *self, const struct session_event *event)
{
	const struct recorder_state *trouble = latency_run_trouble(self->run);
	char sample[WORDING_SHORT_SIZE], line[256];

	if (event->kind == SESSION_SAMPLE) {
		latency_prose_sample(sample, &event->sample);
		TEXT_FORMAT(line, "%zu/%zu: %s", latency_run_samples(self->run)->count, self->wanted, sample);
	} else if (event->kind == SESSION_MISS) {
		TEXT_FORMAT(line, _("%zu/%zu, no sample: %s"), latency_run_samples(self->run)->count,
		            self->wanted, _(latency_miss_term(event->miss)->label));
	} else if (rig_status(self->rig)->state < SESSION_READY) {
		TEXT_COPY(line, _("Getting the probe ready: hands off"));
	} else if (rig_status(self->rig)->touches == 0) {
		TEXT_COPY(line, _("Ready: press the probe's tip onto the tape until the button clicks"));
	} else {
		return;
	}
	if (trouble)
		text_append(line, sizeof line, "; %s", outcome_trouble_phrase(trouble));
	console_progress(self->console, line);
}

static void take_event(void *context, const struct session_event *event)
{
	struct latency_command *self = context;

	latency_run_event(self->run, event);
	/* Until the click has come, the loop must have nothing else to do. */
	if (rig_status(self->rig)->state != SESSION_PENDING)
		show_progress(self, event);
}

static void print_log(void *context, const struct rig_log_line *line)
{
	struct latency_command *self = context;

	if (self->logs)
		console_print(self->console, STDERR_FILENO, "%c %s\n", rig_log_mark(line),
		              TEXT_SAFE(line->text));
}

static void deliver(void *context, const struct report *reports, size_t count)
{
	struct latency_command *self = context;

	rig_mouse(self->rig, reports, count);
	latency_run_reports(self->run, reports, count);
}

static void run_done(void *context)
{
	struct latency_command *self = context;

	if (latency_run_samples(self->run)->count >= self->wanted)
		console_bell(self->console);
	loop_quit(self->bench.loop);
}

static void handle_signal(void *context, int signal)
{
	struct latency_command *self = context;

	if (signal == SIGTSTP) {
		latency_run_lend_mouse(self->run, true);
		raise(SIGSTOP);
		latency_run_lend_mouse(self->run, false);
	} else if (signal != SIGCONT && signal != SIGWINCH) {
		latency_run_stop(self->run);
	}
}

static void measure(struct latency_command *self, struct feed *feed, struct run_setup setup)
{
	setup.done = run_done;
	setup.context = feed->context = self;
	feed->deliver = deliver;
	if (feed->device.simulated) {
		feed_demo_rest(feed, true);
		rig_demo_click(self->rig, feed);
	}
	self->run = latency_run_start(feed, self->rig, &setup, self->wanted);
	loop_on_signal(self->bench.loop, handle_signal, self);
	loop_run(self->bench.loop);
}

int command_latency(struct call *call)
{
	struct latency_command self = { .wanted = (size_t)call->request->samples,
		                        .logs = OPTION_GIVEN(call->options, LOG) };
	struct profile profile;
	struct feed *feed;
	int status = setup_mouse(call, &self.bench, &feed, &profile);

	if (status < 0)
		return status;
	status = setup_rig(call, &self.bench, &(struct rig_listener){ take_event, print_log, &self },
	                   &self.rig);
	if (status == 0)
		status = console_new(self.bench.loop, &self.console, &call->error);
	if (status == 0) {
		struct run_setup setup = request_run(call->request, &profile);

		setup.duration_us = call->request->duration_us;
		measure(&self, feed, setup);
		console_free(self.console);
	}
	rig_close(self.rig);
	feed_close(feed);
	bench_close(&self.bench);
	if (status == 0)
		status = output_outcome(call, latency_run_outcome(self.run));
	latency_run_free(self.run);
	return status;
}
