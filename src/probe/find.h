/* Finds latency probes through udev. Opens no port: on a server, a serial port may be the console. Blocks. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Strings are raw and may hold anything; "" means unknown. */
struct probe_port {
	char node[64]; /* "/dev/ttyACM0" */
	uint16_t vendor, product;
	char product_name[128];
	char serial[128];
	int access; /* 0 if we may read and write its node, else a negative errno */
};

struct probe_ports {
	struct probe_port *items;
	size_t count;
};

/* Whether the id is that of a Teensy with a serial port. Only a reply can tell which firmware it runs. */
bool find_is_probe(uint16_t vendor, uint16_t product);

/* In the order of their nodes. Empty where there is no sysfs. */
struct probe_ports find_probes(void);
void find_release(struct probe_ports *ports);
