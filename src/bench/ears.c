#include "bench/ears.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "input/activity.h"

/* Wakes are claimed for a device as a whole, so one ear has all of its nodes. */
struct ear {
	struct ears *ears;
	struct ear *next;
	struct usb_node device;
	struct channel {
		struct ear *ear;
		struct loop_source source;
	} channels[USB_EVENT_NODES_MAX];
	bool opening, listening, unplugged;
	struct job open_job, close_job;
};

static void hear(void *context, int64_t time_us, bool lost)
{
	struct ear *ear = context;

	ear->ears->last_input_us = MAX(ear->ears->last_input_us, time_us);
	timeline_input(ear->ears->timeline, ear->device.name, time_us, lost);
}

static void ready(void *context, bool hung_up)
{
	struct channel *channel = context;
	struct ears *ears = channel->ear->ears;

	(void)hung_up;
	ears->catch_up(ears->context);
	channel->ear->unplugged |= activity_read(channel->source.fd, hear, channel->ear) < 0;
	ears_update(ears);
}

static void set_listening(struct ear *ear, bool listening)
{
	for (size_t i = 0; i < ear->device.event_node_count && listening != ear->listening; i++) {
		struct loop_source *source = &ear->channels[i].source;

		if (source->fd >= 0 && listening)
			loop_add(ear->ears->bench->loop, source);
		else if (source->fd >= 0)
			loop_remove(ear->ears->bench->loop, source);
	}
	ear->listening = listening;
}

static void open_nodes(struct job *job)
{
	struct ear *ear = CONTAINER_OF(job, struct ear, open_job);

	for (size_t i = 0; i < ear->device.event_node_count; i++)
		ear->channels[i] = (struct channel){
			ear, { activity_open(ear->device.event_nodes[i]), ready, &ear->channels[i] }
		};
}

static void nodes_opened(struct job *job)
{
	struct ear *ear = CONTAINER_OF(job, struct ear, open_job);

	ear->opening = false;
	timeline_unclaim(ear->ears->timeline, ear->device.name, loop_now_us(ear->ears->bench->loop));
	ears_update(ear->ears);
}

static void close_nodes(struct job *job)
{
	struct ear *ear = CONTAINER_OF(job, struct ear, close_job);

	for (size_t i = 0; i < ear->device.event_node_count; i++) {
		if (ear->channels[i].source.fd >= 0)
			close(ear->channels[i].source.fd);
	}
}

static void nodes_closed(struct job *job)
{
	free(CONTAINER_OF(job, struct ear, close_job));
}

static void drop(struct ear **link)
{
	struct ear *ear = *link;

	*link = ear->next;
	set_listening(ear, false);
	worker_post(ear->ears->bench->devices, &ear->close_job, close_nodes, nodes_closed);
}

/* Nodes that are not listened to can die unnoticed, when their driver is bound again. */
static bool is_sound(const struct ear *ear)
{
	for (size_t i = 0; i < ear->device.event_node_count && !ear->opening; i++) {
		struct pollfd node = { .fd = ear->channels[i].source.fd };

		if (node.fd < 0 || poll(&node, 1, 0) != 0)
			return false;
	}
	return true;
}

void ears_open(struct ears *ears, const struct usb_node *node)
{
	for (struct ear **link = &ears->list; *link; link = &(*link)->next) {
		const struct usb_node *known = &(*link)->device;

		if (strcmp(known->name, node->name) != 0)
			continue;
		if (known->devnum == node->devnum && known->event_node_count == node->event_node_count &&
		    is_sound(*link))
			return;
		drop(link);
		break;
	}

	struct ear *ear = mem_alloc(1, sizeof *ear);

	*ear = (struct ear){ .ears = ears, .next = ears->list, .device = *node, .opening = true };
	ears->list = ear;
	timeline_claim(ears->timeline, node->name, "open", loop_now_us(ears->bench->loop));
	worker_post(ears->bench->devices, &ear->open_job, open_nodes, nodes_opened);
}

void ears_update(struct ears *ears)
{
	for (struct ear **link = &ears->list; *link;) {
		struct ear *ear = *link;

		if (ear->unplugged || !timeline_follows(ears->timeline, ear->device.name)) {
			drop(link);
			continue;
		}
		if (!ear->opening)
			set_listening(ear, ears->always ||
			                           timeline_awaits_input(ears->timeline, ear->device.name));
		link = &ear->next;
	}
}

void ears_close(struct ears *ears)
{
	while (ears->list)
		drop(&ears->list);
}
