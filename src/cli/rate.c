#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/i18n.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/output.h"
#include "cli/setup.h"

#define PROGRESS_US (200 * US_PER_MS)

struct rate_command {
	struct bench bench;
	struct console *console;
	struct run *run;
	struct loop_timer progress;
	int64_t duration_us;
};

static void describe_progress(struct rate_command *self, char *out, size_t size)
{
	const struct rate *rate = analysis_rate(run_analysis(self->run));
	const struct recorder_state *trouble = run_trouble(self->run);
	bool moving = analysis_end_us(run_analysis(self->run)) - rate->last_us < rate->pause_us;
	char left[CLOCK_TEXT_SIZE];
	struct rate_recent recent;

	clock_format_duration(left, self->duration_us - run_elapsed_us(self->run));
	text_format(out, size, _("%s left, %llu reports, "), left, (unsigned long long)rate->reports);
	if (moving && rate_recent(rate, &recent))
		text_append(out, size, _("%.0f Hz now"), recent.hz);
	else
		text_append(out, size, "%s", _("keep the mouse moving"));
	if (trouble)
		text_append(out, size, "; %s", outcome_trouble_phrase(trouble));
}

static void show_progress(void *context)
{
	struct rate_command *self = context;
	char line[512];

	if (run_state(self->run) == RUN_MEASURING)
		describe_progress(self, line, sizeof line);
	else
		TEXT_COPY(line, run_state(self->run) < RUN_MEASURING ? _("Waiting for the first report")
		                                                     : _("Saving"));
	console_progress(self->console, line);
	loop_after(self->bench.loop, &self->progress, PROGRESS_US);
}

static void deliver(void *context, const struct report *reports, size_t count)
{
	run_add(((struct rate_command *)context)->run, reports, count);
}

static void run_done(void *context)
{
	struct rate_command *self = context;

	if (run_elapsed_us(self->run) >= self->duration_us)
		console_bell(self->console);
	loop_cancel(self->bench.loop, &self->progress);
	loop_quit(self->bench.loop);
}

static void handle_signal(void *context, int signal)
{
	struct rate_command *self = context;

	if (signal == SIGTSTP) {
		run_lend_mouse(self->run, true);
		raise(SIGSTOP);
		run_lend_mouse(self->run, false);
	} else if (signal != SIGCONT && signal != SIGWINCH) {
		run_stop(self->run);
	}
}

static void measure(struct rate_command *self, struct feed *feed, struct run_setup setup)
{
	char duration[CLOCK_TEXT_SIZE];

	setup.done = run_done;
	setup.context = feed->context = self;
	feed->deliver = deliver;
	self->duration_us = setup.duration_us;
	self->run = run_start(feed, &setup);
	self->progress = (struct loop_timer){ .fire = show_progress, .context = self };
	if (console_shows_progress(self->console)) {
		clock_format_duration(duration, setup.duration_us);
		console_print(self->console, STDERR_FILENO,
		              _("Move %s in fast circles for %s. Ctrl-C stops early.\n"),
		              TEXT_SAFE(feed->device.name), duration);
		loop_after(self->bench.loop, &self->progress, PROGRESS_US);
	}
	loop_on_signal(self->bench.loop, handle_signal, self);
	loop_run(self->bench.loop);
	console_free(self->console);
}

int command_rate(struct call *call)
{
	struct rate_command self = { 0 };
	struct profile profile;
	struct feed *feed;
	int status = setup_mouse(call, &self.bench, &feed, &profile);

	if (status < 0)
		return status;
	status = console_new(self.bench.loop, &self.console, &call->error);
	if (status == 0)
		measure(&self, feed, request_run(call->request, &profile));
	feed_close(feed);
	bench_close(&self.bench);
	if (status == 0)
		status = output_outcome(call, run_outcome(self.run));
	run_free(self.run);
	return status;
}
