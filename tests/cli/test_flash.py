"""mousebench flash, with a stand-in for the loader as the only program on PATH."""
import json
import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(
    any(path.read_text().strip() == "16c0" for path in Path("/sys/bus/usb/devices").glob("*/idVendor")),
    reason="a Teensy is plugged in, and would be rebooted")

END = ":00000001FF\n"
IMAGE = ":040000000C94340028\r\n:02000400FFCF2C\r\n" + END
HANG = "print('polling', flush=True); signal.pause()"


class Loader:
    def __init__(self, mousebench):
        self.mousebench = mousebench
        self.env = {"PATH": mousebench.home / "bin"}
        self.record = mousebench.home / "record"
        self.then("pass")

    def then(self, statement):
        self.mousebench.write("bin/teensy_loader_cli", (
            f"#!{sys.executable}\nimport json, os, signal, sys\n"
            f"with open({str(self.record)!r}, 'w') as file:\n"
            f"    json.dump([os.getpid(), sys.argv[1:]], file)\n{statement}\n")).chmod(0o755)

    def flash(self, *arguments, **options):
        return self.mousebench("flash", *arguments, env=self.env, **options)

    def arguments(self):
        return json.loads(self.record.read_text())[1]

    def is_running(self):
        return Path(f"/proc/{json.loads(self.record.read_text())[0]}").exists()


@pytest.fixture
def loader(mousebench):
    mousebench.write("a.hex", IMAGE)
    return Loader(mousebench)


@pytest.mark.parametrize("name", ["a.hex", "-b", "two words; $(true).hex"])
def test_the_image_reaches_the_loader_as_one_path(mousebench, loader, name):
    path = mousebench.write(name, IMAGE).resolve()
    loader.then("print('chatter')")
    result = loader.flash("--", name)
    assert loader.arguments() == ["--mcu=TEENSY2", "-w", str(path)]
    for words in (f"Loading {path} (6 bytes)", "press the button", "up to 30", "chatter"):
        assert words in result.stderr
    assert result.stdout.startswith("Loaded.")


def test_a_build_tree_loads_its_own_image(mousebench, loader):
    path = mousebench.write("tree/firmware/mousebench-probe.hex", IMAGE).resolve()
    mousebench.path = Path(shutil.copy(mousebench.path, mousebench.home / "tree"))
    loader.flash()
    assert loader.arguments()[-1] == str(path)


def test_the_last_byte_of_flash_can_be_used(mousebench, loader):
    loader.flash(mousebench.write("top.hex", ":027DFE00000083\n" + END))
    assert loader.arguments()[-1].endswith("top.hex")


@pytest.mark.parametrize("content, words", [
    (b"\x7fELF\x01\0\0", "not Intel HEX: line 1"),
    (IMAGE.replace("2C", "2D"), "not Intel HEX: line 2"),
    (":050000000C94340027\n" + END, "not Intel HEX: line 1"),
    (":" + "00" * 4000, "not Intel HEX: line 1"),
    (IMAGE.replace(END, ""), "cut short"),
    (END, "empty"),
    ("", "empty"),
    (":027DFF00000082\n" + END, "does not fit"),
    (":0200000460009A\n" + IMAGE, "does not fit"),
], ids=["elf", "checksum", "length", "long line", "no end", "no data", "empty", "too high", "teensy 4"])
def test_a_bad_image_never_reaches_the_loader(mousebench, loader, content, words):
    stderr = loader.flash(mousebench.write("bad.hex", content), status=1).stderr
    assert "bad.hex" in stderr and words in stderr
    assert not loader.record.exists()


@pytest.mark.parametrize("arguments, words", [
    (["none.hex"], "cannot read the image none.hex: no such file"),
    (["pipe"], "pipe is not a regular file"),
    (["a.hex", "--port", "gone"], "port gone: no such file"),
    (["a.hex", "--port", "a.hex"], "a.hex is not a serial port"),
])
def test_a_wrong_path_is_named(mousebench, loader, arguments, words):
    os.mkfifo(mousebench.home / "pipe")
    assert words in loader.flash(*arguments, status=1).stderr
    assert not loader.record.exists()


def test_a_missing_loader_names_its_package(mousebench, loader):
    (mousebench.home / "bin/teensy_loader_cli").unlink()
    assert "package teensy-loader-cli" in loader.flash("a.hex", status=1).stderr


@pytest.mark.parametrize("statement, words", [
    ("sys.exit(3)", "failed with status 3"),
    ("os.kill(os.getpid(), signal.SIGTERM)", "ended by signal 15"),
])
def test_a_loader_that_fails_is_no_success(loader, statement, words):
    loader.then(statement)
    result = loader.flash("a.hex", status=1)
    assert words in result.stderr and result.stdout == ""


def test_it_gives_up_on_a_teensy_that_never_comes(loader):
    loader.then(HANG)
    assert "gave up" in loader.flash("a.hex", "--wait", "2s", status=1).stderr
    assert not loader.is_running()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_loader_waiting(mousebench, loader, number):
    loader.then(HANG)
    process = mousebench.start("flash", "a.hex", env=loader.env)
    process.wait_for("polling")
    assert loader.is_running()
    process.signal(number)
    assert "interrupted" in process.wait(status=1).stderr
    assert not loader.is_running()
