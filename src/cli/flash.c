#include "cli/flash.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/i18n.h"
#include "base/text.h"
#include "cli/output.h"
#include "probe/find.h"
#include "probe/image.h"
#include "probe/serial.h"

#define LOADER "teensy_loader_cli"

/* Leaves *serial NULL if there is no probe to ask, as with a new Teensy. */
static int open_probe(const char *port, struct serial **serial, struct error *error)
{
	if (port)
		return serial_open(port, serial, error);

	struct probe_ports ports = find_probes();
	int status = 0;

	if (ports.count > 1) {
		status = error_set(error, EINVAL, _("%zu Teensys are plugged in"), ports.count);
		error_remedy(error, _("Choose one with --port; 'mousebench list' shows them."));
	} else if (ports.count == 1 && serial_open(ports.items[0].node, serial, error) < 0) {
		output_error(error);
	}
	find_release(&ports);
	return status;
}

/* What the loader prints is a message, so it goes to stderr. */
static int start_loader(char *path, const sigset_t *mask, pid_t *pid, struct error *error)
{
	char *argv[] = { (char[]){ LOADER }, (char[]){ "--mcu=TEENSY2" }, (char[]){ "-w" }, path, NULL };
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

	int code = posix_spawnp(pid, LOADER, &actions, &attributes, argv, environ);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	if (code == 0)
		return 0;
	error_describe(error, _("cannot run %s: %s"), LOADER, error_name(code));
	error_remedy(error, _("Install the package teensy-loader-cli."));
	return -code;
}

static void ask_for_loader(struct serial *serial, int64_t wait_us)
{
	char limit[CLOCK_TEXT_SIZE];
	struct error unused;

	if (serial && serial_ask_for_loader(serial, &unused) == 0)
		fputs(_("Asked the probe to reboot. If nothing happens, press the button on the Teensy.\n"),
		      stderr);
	else
		fputs(_("Plug the Teensy in and press the button on its board.\n"), stderr);
	clock_format_duration(limit, wait_us);
	fprintf(stderr, _("Waiting up to %s.\n"), limit);
}

static int judge_loader(int how, struct error *error)
{
	if (WIFEXITED(how) && WEXITSTATUS(how) == 0)
		return 0;
	if (WIFEXITED(how))
		error_describe(error, _("%s failed with status %d"), LOADER, WEXITSTATUS(how));
	else
		error_describe(error, _("%s was ended by signal %d"), LOADER, WTERMSIG(how));
	error_remedy(error, _("Press the button on the Teensy and try again."));
	return -EIO;
}

static int explain_giving_up(bool interrupted, struct error *error)
{
	if (interrupted)
		return error_set(error, EINTR, _("interrupted before the image was loaded"));
	error_describe(error, _("gave up waiting for the Teensy's loader"));
	error_remedy(error,
	             _("Press the Teensy's button while this waits, and use a cable that carries data. "
	               "Without a udev rule for the loader (16c0:0478), run it with sudo."));
	return -ETIMEDOUT;
}

/* A loader left behind would wait for ever, and overwrite the next Teensy that it saw. */
static int await_loader(pid_t pid, const sigset_t *signals, int64_t wait_us, struct error *error)
{
	int64_t deadline_us = clock_monotonic_us() + wait_us;
	int how = 0;

	while (waitpid(pid, &how, WNOHANG) == 0) {
		int64_t left_us = deadline_us - clock_monotonic_us();
		struct timespec left = { left_us / US_PER_S, left_us % US_PER_S * 1000 };
		int caught = left_us > 0 ? sigtimedwait(signals, NULL, &left) : 0;

		if (caught >= 0 && caught != SIGCHLD) {
			kill(pid, SIGKILL);
			waitpid(pid, NULL, 0);
			return explain_giving_up(caught > 0, error);
		}
	}
	return judge_loader(how, error);
}

static int load(struct call *call, struct image *image, struct serial *serial)
{
	static const int awaited[] = { SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE };
	sigset_t signals, before;
	pid_t pid;

	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_LEN(awaited); i++)
		sigaddset(&signals, awaited[i]);
	/* If it were ignored, as a parent may leave it, the loader's status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &before);

	int status = start_loader(image->path, &before, &pid, &call->error);

	if (status == 0) {
		ask_for_loader(serial, call->request->wait_us);
		status = await_loader(pid, &signals, call->request->wait_us, &call->error);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	return status;
}

int command_flash(struct call *call)
{
	struct image image = { 0 };
	struct serial *serial = NULL;
	int status = call->argument_count > 0 ? image_read(&image, call->arguments[0], &call->error)
	                                      : image_read_own(&image, &call->error);

	if (status == 0)
		status = open_probe(call->request->port, &serial, &call->error);
	if (status < 0)
		return status;
	fprintf(stderr, _("Loading %s (%zu bytes) into a Teensy 2.0.\n"), TEXT_SAFE(image.path), image.bytes);
	status = load(call, &image, serial);
	serial_close(serial);
	if (status < 0)
		return status;
	puts(_("Loaded. 'mousebench doctor --probe' checks the rig."));
	return EXIT_RESULT;
}
