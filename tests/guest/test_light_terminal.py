"""The terminal as the light target. The comparator needs no calibration, and no light ever reaches it here."""
import contextlib
import signal

import pytest

from support.guest_probe import PORT, GuestProbe
from support.waiting import wait_until

WHITE = "\x1b[107m"


@pytest.fixture
def bench(guest):
    with contextlib.closing(GuestProbe(guest, "2.0")) as probe:
        probe.plug()
        yield guest


def arguments(guest):
    return f"--mode photon --target terminal --sensor comparator -d {guest.node()} --port {PORT}"


def click_until(guest, seen):
    def attempt():
        guest.click(hold_s=0.02)
        return seen()

    wait_until(attempt, "a click to turn the terminal white")


def test_the_command_paints_the_terminal_puts_it_back_and_names_the_network(bench):
    assert "standard error is not one" in bench.run(f"mousebench latency {arguments(bench)}").expect(1).stderr
    command = f"echo $$ >pid; exec mousebench latency {arguments(bench)} --wait 10m --json >result"
    job = bench.start(f"SSH_CONNECTION=1 terminal --log log -- sh -c '{command}'")
    bench.wait_for("grep -q 1049h log")
    click_until(bench, lambda: WHITE in bench.read("/root/log"))
    bench.output(f"kill -{int(signal.SIGTERM)} $(cat pid)")
    job.wait().expect(0)
    assert bench.read("/root/log").rstrip().endswith("\x1b[?25h\x1b[?1049l")
    result = bench.json("cat result")
    assert (result["latency"]["light"]["target"], result["latency"]["n"]) == ("terminal", 0)
    assert "remote_target" in [note["code"] for note in result["notes"]]


def test_the_screen_becomes_the_target(bench):
    tester = bench.screen(f"TERM=xterm-256color mousebench {arguments(bench)}")
    tester.wait_for("ARMED")
    bench.output("tmux pipe-pane 'cat >/root/log'")
    tester.keys("Space")
    assert tester.wait_for("terminal, no cap").strip().startswith("Esc stops.")
    assert WHITE not in bench.read("/root/log")
    click_until(bench, lambda: WHITE in bench.read("/root/log"))
    tester.keys("Escape")
    tester.wait_for("Not saved.")
