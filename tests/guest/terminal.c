/* Runs a command on a pseudo-terminal and plays a script at it, keeping time by the guest's own clock. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

static const char usage[] =
	"usage: terminal [--log FILE] STEP... -- COMMAND...\n"
	"  wait:MS    go on taking output\n"
	"  keys:TEXT  type the bytes of TEXT\n"
	"  stop       take no more output, so that the command's writes block\n"
	"  start      take output again\n"
	"  hangup     close the terminal\n"
	"The terminal is 80x24, and its output goes to FILE or stdout. After the last step,\n"
	"waits for the command and exits with its status, or 128 + its signal.\n";

enum {
	FOREVER = -1,
	EXIT_OWN_FAILURE = 125,
	EXIT_NO_COMMAND = 127,
};

struct terminal {
	int master;
	int slave; /* Kept open for tcflow(), which must be called on this side. */
	FILE *log;
	pid_t child;
	int child_fd;
};

static bool failed(const char *what)
{
	fprintf(stderr, "terminal: %s: %s\n", what, strerror(errno));
	return false;
}

static long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static bool open_pty(struct terminal *terminal)
{
	terminal->master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK);
	if (terminal->master < 0 || unlockpt(terminal->master) < 0)
		return failed("/dev/ptmx");
	terminal->slave = ioctl(terminal->master, TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC);
	if (terminal->slave < 0)
		return failed("TIOCGPTPEER");
	return ioctl(terminal->slave, TIOCSWINSZ, &(struct winsize){ .ws_col = 80, .ws_row = 24 }) == 0 ||
	       failed("TIOCSWINSZ");
}

/* Returns only on failure. */
static void become_command(int slave, char **command)
{
	/* A shell's & and nohup leave these ignored, which a login does not. */
	signal(SIGINT, SIG_DFL);
	signal(SIGQUIT, SIG_DFL);
	signal(SIGHUP, SIG_DFL);
	if (setsid() >= 0 && ioctl(slave, TIOCSCTTY, 0) == 0 && dup2(slave, STDIN_FILENO) >= 0 &&
	    dup2(slave, STDOUT_FILENO) >= 0 && dup2(slave, STDERR_FILENO) >= 0)
		execvp(command[0], command);
	failed(command[0]);
}

static bool spawn(struct terminal *terminal, char **command)
{
	terminal->child = fork();
	if (terminal->child < 0)
		return failed("fork");
	if (terminal->child == 0) {
		become_command(terminal->slave, command);
		_exit(EXIT_NO_COMMAND);
	}
	terminal->child_fd = (int)syscall(SYS_pidfd_open, terminal->child, 0);
	return terminal->child_fd >= 0 || failed("pidfd_open");
}

static bool copy_output(const struct terminal *terminal)
{
	char bytes[4096];
	ssize_t size = read(terminal->master, bytes, sizeof(bytes));

	if (size <= 0)
		return false;
	fwrite(bytes, 1, (size_t)size, terminal->log);
	fflush(terminal->log);
	return true;
}

/* Logs output until the time is up or the command has ended. */
static void drain(const struct terminal *terminal, long duration_ms)
{
	long end_ms = now_ms() + duration_ms;
	struct pollfd watched[] = { { .fd = terminal->master, .events = POLLIN },
		                    { .fd = terminal->child_fd, .events = POLLIN } };

	while (!watched[1].revents) {
		long left_ms = end_ms - now_ms();

		if (duration_ms != FOREVER && left_ms <= 0)
			return;
		poll(watched, 2, duration_ms == FOREVER ? FOREVER : (int)left_ms);
		if (watched[0].revents && !copy_output(terminal) && errno == EIO)
			watched[0].fd = -1;
	}
	while (copy_output(terminal))
		continue;
}

static void hang_up(struct terminal *terminal)
{
	close(terminal->slave);
	close(terminal->master);
	terminal->slave = terminal->master = -1;
}

static bool play(struct terminal *terminal, const char *step)
{
	const char *colon = strchr(step, ':');
	const char *value = colon ? colon + 1 : "";
	char *end;
	long number = strtol(value, &end, 10);

	if (strncmp(step, "keys:", strlen("keys:")) == 0)
		return write(terminal->master, value, strlen(value)) == (ssize_t)strlen(value) ||
		       failed(step);
	if (strcmp(step, "stop") == 0)
		return tcflow(terminal->slave, TCOOFF) == 0 || failed(step);
	if (strcmp(step, "start") == 0)
		return tcflow(terminal->slave, TCOON) == 0 || failed(step);
	if (strcmp(step, "hangup") == 0) {
		hang_up(terminal);
		return true;
	}
	if (strncmp(step, "wait:", strlen("wait:")) == 0 && number > 0 && *end == '\0') {
		drain(terminal, number);
		return true;
	}
	fprintf(stderr, "terminal: cannot play '%s'\n%s", step, usage);
	return false;
}

static int run(struct terminal *terminal, char **steps, char **command)
{
	int status;

	if (!open_pty(terminal) || !spawn(terminal, command))
		return EXIT_OWN_FAILURE;
	for (; steps < command - 1; steps++) {
		if (!play(terminal, *steps)) {
			kill(terminal->child, SIGKILL);
			return EXIT_OWN_FAILURE;
		}
	}
	drain(terminal, FOREVER);
	if (waitpid(terminal->child, &status, 0) < 0)
		return EXIT_OWN_FAILURE;
	return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

int main(int argc, char **argv)
{
	bool has_log = argc > 2 && strcmp(argv[1], "--log") == 0;
	int first_step = has_log ? 3 : 1;
	int dashes = first_step;

	while (dashes < argc && strcmp(argv[dashes], "--") != 0)
		dashes++;
	if (dashes + 1 >= argc) {
		fputs(usage, stderr);
		return EXIT_OWN_FAILURE;
	}

	struct terminal terminal = { .log = has_log ? fopen(argv[2], "we") : stdout };

	if (!terminal.log) {
		failed(argv[2]);
		return EXIT_OWN_FAILURE;
	}
	/* So that its size is what has been sent so far. */
	setvbuf(terminal.log, NULL, _IONBF, 0);

	int status = run(&terminal, argv + first_step, argv + dashes + 1);

	return fclose(terminal.log) == 0 ? status : EXIT_OWN_FAILURE;
}
