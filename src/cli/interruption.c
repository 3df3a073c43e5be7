#include "cli/interruption.h"

#include <signal.h>

static void suspend(const struct interruption *interruption)
{
	if (interruption->lend_mouse)
		interruption->lend_mouse(interruption->context, true);
	raise(SIGSTOP);
	if (interruption->lend_mouse)
		interruption->lend_mouse(interruption->context, false);
}

static void handle_signal(void *context, int signal)
{
	const struct interruption *interruption = context;

	if (signal == SIGTSTP && !interruption->cannot_suspend)
		suspend(interruption);
	else if (signal != SIGCONT && signal != SIGWINCH)
		interruption->stop(interruption->context);
}

void interruption_listen(struct interruption *interruption, struct loop *loop)
{
	loop_on_signal(loop, handle_signal, interruption);
}
