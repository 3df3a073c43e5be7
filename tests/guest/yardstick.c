/* What the benchmarks hold mousebench against: the least that a reader can do, and a CPU hog. */
#include <fcntl.h>
#include <linux/input.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int read_bare(const char *node)
{
	struct input_event events[64];
	int fd = open(node, O_RDONLY);

	while (fd >= 0 && read(fd, events, sizeof events) > 0)
		continue;
	perror(node);
	return 1;
}

/* It fills the guest's time, which counts instructions, with those that cost least to emulate. */
static _Noreturn void hog(void)
{
	for (;;)
		__asm__ volatile(".rept 200\nnop\n.endr");
}

int main(int argc, char **argv)
{
	if (argc == 3 && strcmp(argv[1], "read") == 0)
		return read_bare(argv[2]);
	if (argc == 2 && strcmp(argv[1], "hog") == 0)
		hog();
	fputs("usage: yardstick read NODE | hog\n", stderr);
	return 2;
}
