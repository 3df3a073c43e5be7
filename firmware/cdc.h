/* The serial port's bytes. Nothing waits: what the host does not read fills a queue, and then is refused. */
#pragma once

#include "usb.h"

struct cdc {
	uint8_t head, tail;
	bool unsent; /* in the queue, or in the endpoint's bank */
	struct usb usb;
	char queue[256]; /* so that the indices wrap by themselves */
};

bool cdc_read(struct cdc *cdc, uint8_t *byte);

/* How many bytes cdc_write() would take. */
uint8_t cdc_room(const struct cdc *cdc);

/* Takes all of the bytes, or none. */
void cdc_write(struct cdc *cdc, const char *bytes, uint8_t size);

/* Hands a packet to USB, if there is one and USB can take it. Call on every turn. */
void cdc_flush(struct cdc *cdc);
