#include "probe/find.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "input/enumerate.h"

#define TEENSY_VENDOR 0x16c0

bool find_is_probe(uint16_t vendor, uint16_t product)
{
	static const uint16_t products[] = { 0x0482, 0x0483, 0x0486, 0x0487 };

	for (size_t i = 0; i < ARRAY_LEN(products); i++) {
		if (vendor == TEENSY_VENDOR && product == products[i])
			return true;
	}
	return false;
}

static bool describe(struct udev_device *tty, void *item)
{
	struct probe_port *port = item;
	struct udev_device *usb = udev_device_get_parent_with_subsystem_devtype(tty, "usb", "usb_device");

	if (!usb)
		return false;
	port->vendor = enumerate_hex_attribute(usb, "idVendor");
	port->product = enumerate_hex_attribute(usb, "idProduct");
	if (!find_is_probe(port->vendor, port->product))
		return false;
	TEXT_FORMAT(port->node, "/dev/%s", udev_device_get_sysname(tty));
	TEXT_COPY(port->product_name, enumerate_attribute(usb, "product"));
	TEXT_COPY(port->serial, enumerate_attribute(usb, "serial"));
	port->access = faccessat(AT_FDCWD, port->node, R_OK | W_OK, AT_EACCESS) == 0 ? 0 : -errno;
	return true;
}

static int compare_nodes(const void *left, const void *right)
{
	return strverscmp(((const struct probe_port *)left)->node, ((const struct probe_port *)right)->node);
}

struct probe_ports find_probes(void)
{
	static const struct enumeration ttys = { "tty", NULL, sizeof(struct probe_port), describe,
		                                 compare_nodes };
	struct probe_ports ports = { 0 };

	ports.items = enumerate_devices(&ttys, &ports.count);
	return ports;
}

void find_release(struct probe_ports *ports)
{
	free(ports->items);
	*ports = (struct probe_ports){ 0 };
}
