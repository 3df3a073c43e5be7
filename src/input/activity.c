#include "input/activity.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/input.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "base/units.h"

int activity_open(const char *node)
{
	int clock = CLOCK_MONOTONIC;
	int fd = open(node, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (fd < 0)
		return -errno;
	if (ioctl(fd, EVIOCSCLOCKID, &clock) == 0)
		return fd;
	close(fd);
	return -ENOTTY;
}

int activity_read(int fd, activity_sink *sink, void *context)
{
	struct input_event events[256];
	ssize_t size = read(fd, events, sizeof events);

	if (size <= 0)
		return size < 0 && (errno == EAGAIN || errno == EINTR) ? 0 : -ENODEV;
	for (size_t i = 0; i < (size_t)size / sizeof *events; i++) {
		if (events[i].type == EV_SYN)
			sink(context,
			     (int64_t)events[i].input_event_sec * US_PER_S +
			             (int64_t)events[i].input_event_usec,
			     events[i].code == SYN_DROPPED);
	}
	explicit_bzero(events, (size_t)size);
	return 0;
}
