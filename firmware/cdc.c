#include "cdc.h"

#include <avr/io.h>

/* A host reads on until a packet is short. Ours all are, so none needs an empty one after it. */
enum {
	PACKET_LIMIT = USB_BULK_SIZE - 1
};

bool cdc_read(struct cdc *cdc, uint8_t *byte)
{
	UENUM = USB_RECEIVE;
	if (!(UEINTX & _BV(RXOUTI)) || !cdc->usb.configuration)
		return false;

	uint8_t waiting = UEBCLX;

	if (waiting)
		*byte = UEDATX;
	if (waiting <= 1)
		UEINTX = (uint8_t) ~(_BV(RXOUTI) | _BV(FIFOCON));
	return waiting;
}

uint8_t cdc_room(const struct cdc *cdc)
{
	return (uint8_t)(cdc->tail - cdc->head - 1);
}

/* Selects the endpoint. */
static bool bank_is_ours(const struct cdc *cdc)
{
	UENUM = USB_SEND;
	return cdc->usb.configuration && (UEINTX & _BV(TXINI));
}

void cdc_write(struct cdc *cdc, const char *bytes, uint8_t size)
{
	if (cdc->head == cdc->tail && bank_is_ours(cdc) && size <= (uint8_t)(PACKET_LIMIT - UEBCLX)) {
		for (; size; size--)
			UEDATX = (uint8_t)*bytes++;
		cdc->unsent = true;
	} else if (size <= cdc_room(cdc)) {
		for (; size; size--)
			cdc->queue[cdc->head++] = *bytes++;
		cdc->unsent = true;
	}
}

void cdc_flush(struct cdc *cdc)
{
	if (!cdc->unsent || !bank_is_ours(cdc))
		return;
	for (uint8_t size = UEBCLX; cdc->tail != cdc->head && size < PACKET_LIMIT; size++)
		UEDATX = (uint8_t)cdc->queue[cdc->tail++];
	/* On an IN endpoint RXOUTI is KILLBK, where a 1 would throw the packet away. */
	UEINTX = (uint8_t) ~(_BV(TXINI) | _BV(FIFOCON) | _BV(RXOUTI));
	cdc->unsent = cdc->tail != cdc->head;
}
