#include "probe/find.h"

#include <errno.h>
#include <fcntl.h>
#include <libudev.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"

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

static const char *attribute(struct udev_device *device, const char *name)
{
	const char *value = udev_device_get_sysattr_value(device, name);

	return value ? value : "";
}

static bool describe(struct udev_device *tty, struct probe_port *port)
{
	struct udev_device *usb = udev_device_get_parent_with_subsystem_devtype(tty, "usb", "usb_device");

	if (!usb)
		return false;
	port->vendor = (uint16_t)strtoul(attribute(usb, "idVendor"), NULL, 16);
	port->product = (uint16_t)strtoul(attribute(usb, "idProduct"), NULL, 16);
	if (!find_is_probe(port->vendor, port->product))
		return false;
	TEXT_FORMAT(port->node, "/dev/%s", udev_device_get_sysname(tty));
	TEXT_COPY(port->product_name, attribute(usb, "product"));
	TEXT_COPY(port->serial, attribute(usb, "serial"));
	port->access = faccessat(AT_FDCWD, port->node, R_OK | W_OK, AT_EACCESS) == 0 ? 0 : -errno;
	return true;
}

static int compare_nodes(const void *left, const void *right)
{
	return strverscmp(((const struct probe_port *)left)->node, ((const struct probe_port *)right)->node);
}

struct probe_ports find_probes(void)
{
	struct udev *udev = udev_new();
	struct udev_enumerate *scan = udev_enumerate_new(udev);
	struct udev_list_entry *entry;
	struct probe_ports ports = { 0 };
	size_t capacity = 0;

	udev_enumerate_add_match_subsystem(scan, "tty");
	udev_enumerate_scan_devices(scan);
	udev_list_entry_foreach(entry, udev_enumerate_get_list_entry(scan)) {
		struct udev_device *tty = udev_device_new_from_syspath(udev, udev_list_entry_get_name(entry));

		ports.items = mem_grow(ports.items, &capacity, ports.count + 1, sizeof *ports.items);
		if (tty && describe(tty, &ports.items[ports.count]))
			ports.count++;
		udev_device_unref(tty);
	}
	udev_enumerate_unref(scan);
	udev_unref(udev);
	if (ports.count > 1)
		qsort(ports.items, ports.count, sizeof *ports.items, compare_nodes);
	return ports;
}

void find_release(struct probe_ports *ports)
{
	free(ports->items);
	*ports = (struct probe_ports){ 0 };
}
