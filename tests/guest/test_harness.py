"""Checks the harness and its tools against plain readers, so that a failure elsewhere is mousebench's."""
import signal
import struct
from collections import namedtuple

import pytest

from support.waiting import wait_until

Event = namedtuple("Event", "seconds microseconds type code value")
SYN_REPORT, SYN_DROPPED = (0, 0), (0, 3)
BTN_LEFT, KEY_A = (1, 0x110), (1, 30)
REL_X, REL_WHEEL, ABS_X = (2, 0), (2, 8), (3, 0)


def read_events(guest, kind):
    events = map(Event._make, struct.iter_unpack("qqHHi", guest.read_bytes("events")))
    return [event for event in events if (event.type, event.code) == kind]


def values(guest, kind):
    return [event.value for event in read_events(guest, kind)]


def record(guest, arguments):
    return guest.run(f"scripted-mouse --link mouse wait:500 {arguments} wait:500 &"
                     "until [ -e mouse ]; do sleep 0.01; done; dd if=mouse of=events bs=4096; wait").stdout


def test_commands_files_and_users(guest):
    assert guest.run("echo out; echo err >&2; exit 3") == (3, "out\n", "err\n")
    assert guest.output("id -u; echo $HOME; pwd", user="tester") == "1000\n/home/tester\n/home/tester\n"
    data = bytes(range(256)) * 1000
    guest.write("/tmp/new/data", data)
    assert guest.read_bytes("/tmp/new/data") == data
    assert guest.output("sqlite3 :memory: 'select 6 * 7'") == "42\n"


def test_a_job_takes_signals_and_a_reset_ends_it(guest):
    job = guest.start("sleep 1000")
    job.signal(signal.SIGINT)
    assert job.wait().status == 128 + signal.SIGINT
    job = guest.start("touch left-over; echo begun; sleep 1000")
    job.wait_for("begun")
    guest.reset()
    assert guest.output("ls") == ""
    assert guest.run(f"kill -0 {job.pid}").status == 1


def test_the_usb_mouse_moves_clicks_and_unplugs(guest):
    reader = guest.start(f"dd if={guest.node()} of=events bs=4096")
    guest.wait_until_open()
    guest.move(10)
    guest.click()
    wait_until(lambda: values(guest, BTN_LEFT) == [1, 0], "the click")
    guest.unplug()
    assert "No such device" in reader.wait().stderr
    assert sum(values(guest, REL_X)) == 30
    guest.plug()
    assert guest.read("/sys/bus/usb/devices/1-1/product") == "QEMU USB Mouse\n"


def test_other_usb_devices_plug_in_behind_a_hub(guest):
    guest.plug("usb-hub", port="2")
    guest.plug("usb-kbd", port="2.1")
    guest.plug("usb-tablet", port="3")
    products = guest.output("cd /sys/bus/usb/devices; cat 1-2.1/product 1-3/product")
    assert products == "QEMU USB Keyboard\nQEMU USB Tablet\n"


def test_a_guest_of_its_own_loads_the_spare_modules(boot_guest):
    guest = boot_guest(devices=["VGA"])
    guest.output("modprobe -a dummy_hcd libcomposite usb_f_acm usb_f_hid bochs")
    guest.output("ls /dev/dri/card0 /sys/class/udc/dummy_udc.0 /sys/kernel/tracing/events/rpm")


def test_a_plain_reader_sees_every_scripted_report_on_time(exact_guest):
    assert record(exact_guest, "move:8000:1000") == "ready\n8000 reports\n"
    times_us = [event.seconds * 10**6 + event.microseconds for event in read_events(exact_guest, SYN_REPORT)]
    assert len(times_us) == 8000
    assert times_us[-1] - times_us[0] == pytest.approx(7999 * 125, abs=100)
    assert read_events(exact_guest, SYN_DROPPED) == []


def test_the_scripted_mouse_has_absolute_axes_buttons_a_wheel_and_keys(exact_guest):
    assert "9 reports" in record(exact_guest, "--absolute --keys move:100:30 click:50 wheel:-2 key:50")
    assert values(exact_guest, ABS_X) == [3, 6, 9]
    assert values(exact_guest, BTN_LEFT) == values(exact_guest, KEY_A) == [1, 0]
    assert values(exact_guest, REL_WHEEL) == [-1, -1]


def test_a_grab_shuts_out_a_second_one(guest):
    guest.start(f"scripted-mouse --grab {guest.node()} wait:1000000").wait_for("ready")
    assert "busy" in guest.run(f"scripted-mouse --grab {guest.node()} wait:1").expect(1).stderr


def test_the_terminal_types_blocks_and_hangs_up(exact_guest):
    typed = exact_guest.run("terminal 'keys:7\n' -- sh -c 'read n; stty size </dev/tty; exit $n'")
    assert typed == (7, "7\r\n24 80\r\n", "")
    exact_guest.output("terminal stop wait:3000 start -- sh -c "
                       "'sleep 1; cat /proc/uptime >times; echo blocked; cat /proc/uptime >>times'")
    before, after = (float(line.split()[0]) for line in exact_guest.read("times").splitlines())
    assert after - before == pytest.approx(2, abs=0.1)
    assert exact_guest.run("terminal wait:500 hangup -- sleep 1000").status == 128 + signal.SIGHUP
