/* What the probe tells a host about itself: a CDC ACM serial port. */
#pragma once

#include <stdint.h>

enum usb_endpoint {
	USB_CONTROL,
	USB_NOTIFY,
	USB_RECEIVE,
	USB_SEND,
	USB_ENDPOINT_COUNT,
};

enum {
	USB_CONTROL_SIZE = 32,
	USB_NOTIFY_SIZE = 16,
	USB_BULK_SIZE = 64,
	USB_INTERFACE_COUNT = 2,
	USB_IN = 0x80,
};

/* `value` is the wValue of GET_DESCRIPTOR. NULL if there is no such descriptor. */
const void *usb_descriptor(uint16_t value, uint8_t *size);
