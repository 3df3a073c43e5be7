"""The power audit, on made-up trees."""
import os
import re
import shutil
import subprocess

import pytest

from support.sysfs import STORAGE, VENDOR, Tree

UNIT = "[Service]\nType=oneshot\nExecStart=/usr/sbin/powertop --auto-tune\n"
WANTS = "etc/systemd/system/multi-user.target.wants"
RULES = "etc/udev/rules.d/50-usb.rules"
AUTO = 'ATTR{power/control}="auto"\n'
ON = 'ATTR{power/control}="on"\n'
HWDB = "usr/lib/udev/hwdb.d/60-autosuspend.hwdb"
ENTRY = "# Mice\nusb:v1111p2222*\nusb:v046DpC077:*Mouse*\n ID_AUTOSUSPEND=1\n"
ALLOW = 'USB_ALLOWLIST="1111:2222 046d:c077"\n'
TUNED = {"etc/tuned/active_profile": "mine\n", "etc/tuned/mine/tuned.conf": "[main]\ninclude=base\n"}
BASE = "usr/lib/tuned/base/tuned.conf"
# What the fixes call on the other machine, made to act on the tree.
STAND_INS = """sudo() { "$@"; }
systemctl() { test "$1" = disable && for unit; do :; done && rm ./etc/systemd/system/*.wants/"$unit"; }
"""


@pytest.fixture
def tree(tmp_path):
    return Tree(tmp_path / "tree")


@pytest.fixture
def audit(mousebench, tree):
    return lambda *arguments, **options: mousebench.json("power", "--root", tree.root, *arguments, **options)


@pytest.fixture
def first(audit):
    return lambda *arguments, **options: audit(*arguments, **options)["power"]["devices"][0]


def write_all(tree, files):
    for name, content in files.items():
        tree.write(name, content)


def codes(remarks):
    return [remark["code"] for remark in remarks]


def run_fix(tree, lines):
    """Runs the lines with their paths moved into the tree, and no programs but those that edit files."""
    tools = tree.root.parent / "tools"
    if not tools.exists():
        tools.mkdir()
        for tool in ("mkdir", "rm", "sed", "tee"):
            (tools / tool).symlink_to(shutil.which(tool))
    script = re.sub(r"(?<=[ '])/(etc|sys|var)/", r"./\1/", "\n".join(lines))
    subprocess.run(["/bin/sh", "-ec", STAND_INS + script], cwd=tree.root, env={"PATH": str(tools)}, check=True)


def test_a_mouse_behind_hubs(tree, audit):
    tree.hub("1-2")
    tree.hub("1-2.4", control="on")
    tree.device("1-2.4.1", delay_ms=500, attributes={"power/usb2_hardware_lpm": "enabled"})
    result = audit()
    [mouse] = result["power"]["devices"]
    assert (result["status"], result["verdict"], codes(result["findings"])) == ("ok", "retest", ["can_suspend"])
    assert mouse.items() >= {
        "name": "1-2.4.1", "id": "046d:c077", "product": "Optical Mouse", "input": True, "kind": None,
        "control": "auto", "autosuspend_delay_ms": 500, "runtime_status": "suspended", "suspended_pct": 75,
        "remote_wakeup": True, "link_power_management": {"usb2_l1": True}, "speed_mbps": 12,
        "interval_us": 8000, "can_suspend": True, "set_by": "unknown", "evidence": [],
        "controller": {"name": "xhci_hcd 0000:00:14.0", "control": "on", "runtime_status": "active"}}.items()
    assert [(hub["name"], hub["id"], hub["control"]) for hub in mouse["chain"]] == [
        ("1-2.4", "05e3:0608", "on"), ("1-2", "05e3:0608", "auto"), ("usb1", "1d6b:0002", "auto")]


@pytest.mark.parametrize("options, reason", [
    ({"control": "on"}, "control is on"),
    ({"delay_ms": -1000}, "negative"),
    ({"attributes": {"bmAttributes": "80"}}, "stays awake while open"),
    ({"attributes": {"1-1:1.0/supports_autosuspend": 0}}, "driver"),
])
def test_a_mouse_that_stays_awake(tree, audit, options, reason):
    tree.device(**options)
    result = audit()
    [mouse] = result["power"]["devices"]
    assert (result["verdict"], mouse["can_suspend"]) == ("no_pattern", False)
    assert reason in mouse["reason"] and mouse["fix"] == {"now": [], "permanent": []}
    assert (mouse["set_by"] is None) == (mouse["control"] == "on")


def test_only_input_devices_raise_findings(tree, audit):
    tree.device(control="on")
    tree.hub("1-2")
    tree.device("1-10", interface=STORAGE, attributes={"bmAttributes": "80"})
    result = audit("--all")
    assert (result["verdict"], result["power"]["input_devices"]) == ("no_pattern", 1)
    assert [(each["name"], each["can_suspend"], each["set_by"]) for each in result["power"]["devices"]] == [
        ("1-1", False, None), ("1-2", True, "default"), ("1-10", True, "unknown"), ("usb1", True, "default")]


@pytest.mark.parametrize("wanted", ["1-2", "045E:028e", "event7", "/dev/input/event7", "gamepad"])
def test_choosing_a_device_that_has_event_nodes_but_no_hid(tree, audit, wanted):
    tree.device(event=3)
    tree.device("1-2", "045e:028e", "Gamepad", interface=VENDOR, event=7)
    assert [each["name"] for each in audit("-d", wanted)["power"]["devices"]] == ["1-2"]


@pytest.mark.parametrize("id, product, kind", [
    ("046b:ff10", None, "bmc"), ("0557:2213", None, "kvm"), ("0627:0001", None, "virtual"),
    ("1d6b:0104", "PiKVM Composite Device", "kvm"), ("1234:5678", "Kilo Mouse", None),
])
def test_known_devices(tree, first, id, product, kind):
    tree.device(id=id, product=product)
    assert first()["kind"] == kind


@pytest.mark.parametrize("files, cause, line", [
    ({f"{WANTS}/tune.service": UNIT}, "powertop", 3),
    ({"etc/rc.local": "#!/bin/sh\npowertop \\\n  --auto-tune\nexit 0\n"}, "powertop", 2),
    ({"etc/cron.d/it's $(false)": "@reboot root powertop --auto-tune\n"}, "powertop", 1),
    ({"etc/tlp.conf": 'USB_DENYLIST="046d:c077"\n' + ALLOW}, "tlp", 2),
    ({"etc/tlp.d/10-usb.conf": "USB_WHITELIST=046d:c077 # mouse\n"}, "tlp", 1),
    ({"etc/tlp.d/10-usb.conf": ALLOW, "etc/tlp.conf": 'USB_ALLOWLIST+="3333:4444"\n'}, "tlp", 1),
    ({RULES: 'ACTION=="add", SUBSYSTEM=="usb", TEST=="power/control", ' + AUTO}, "udev_rule", 1),
    ({RULES: '# Mice\nATTR{idVendor}=="1111|046d", \\\n# all\n ATTR{idProduct}=="c0??", ' + AUTO}, "udev_rule", 2),
    ({RULES: ON + 'ATTRS{idVendor}=="1d6b", ' + AUTO}, "udev_rule", 2),
    ({RULES: 'ACTION=="bind", ' + AUTO + 'ACTION=="add", ' + ON}, "udev_rule", 1),
    ({HWDB: ENTRY}, "hwdb", 4),
    ({HWDB: ENTRY, RULES: 'ACTION=="add", ' + ON}, "hwdb", 4),
    ({"run/udev/data/c189:1": "E:ID_BUS=usb\nE:ID_AUTOSUSPEND=1\n"}, "hwdb", 2),
])
@pytest.mark.parametrize("env", [{}, {"SUDO_UID": 1000}], ids=["plain", "sudo"])
def test_the_cause_is_named_and_its_fix_removes_it(tree, first, files, cause, line, env):
    tree.device()
    write_all(tree, files)
    mouse = first(env=env)
    assert mouse["set_by"] == cause
    assert [(each["source"], each["file"], each["line"]) for each in mouse["evidence"]] == [
        (cause, "/" + next(iter(files)), line)]
    assert ("sudo tee" in mouse["fix"]["now"][0]) == (bool(env) or os.geteuid() != 0)
    run_fix(tree, mouse["fix"]["permanent"])
    assert first()["set_by"] == "unknown"
    run_fix(tree, mouse["fix"]["now"])
    assert (first()["control"], first()["may_revert"]) == ("on", False)


def test_a_fix_for_now_is_said_not_to_last(tree, audit, first):
    tree.device(control="on")
    tree.write(RULES, AUTO)
    result = audit()
    [mouse] = result["power"]["devices"]
    assert (result["verdict"], codes(result["notes"])) == ("no_pattern", ["may_revert"])
    assert (mouse["fix"]["now"], mouse["evidence"][0]["file"]) == ([], "/" + RULES)
    assert "is in place" not in str(mouse["fix"])
    run_fix(tree, mouse["fix"]["permanent"])
    assert audit()["notes"] == []
    tree.write("sys/bus/usb/devices/1-1/power/control", "auto\n")
    assert "is in place" in str(first()["fix"])


@pytest.mark.parametrize("files", [
    {"usr/lib/systemd/system/powertop.service": UNIT},
    {"etc/rc.local": "# powertop --auto-tune\npowertop --auto-tune-dump\n"},
    {"etc/tlp.conf": "USB_AUTOSUSPEND=1\n#" + ALLOW},
    {"etc/tlp.conf": ALLOW + "TLP_ENABLE=0\n"},
    {"etc/tlp.conf": ALLOW + "USB_AUTOSUSPEND=0\n"},
    {"etc/tlp.d/10-usb.conf": ALLOW, "etc/tlp.conf": 'USB_ALLOWLIST=""\n'},
    {RULES: 'SUBSYSTEM=="pci", ' + AUTO + 'ATTR{idVendor}!="046d", ' + AUTO + "#" + AUTO},
    {RULES: 'ATTRS{idVendor}=="1d6b", ATTRS{idProduct}=="c077", ' + AUTO},
    {RULES: 'SUBSYSTEM!="pci", GOTO="end"\n' + AUTO + 'LABEL="end"\n'},
    {RULES: AUTO, "usr/lib/udev/rules.d/90-mice.rules": ON},
    {RULES: "", "usr/lib/udev/rules.d/50-usb.rules": AUTO},
    {RULES: 'ATTR{power/control="auto"\nATTR{power/control}="auto\n=\n"\\\n\\'},
    {HWDB: "usb:v046DpC077*\n ID_PERSIST=0\n\nusb:v1111*\n ID_AUTOSUSPEND=1\n"},
    {HWDB: ENTRY, "etc/udev/hwdb.d/61-local.hwdb": "usb:v046D*\n ID_AUTOSUSPEND=0\n"},
    {BASE: "[usb]\nautosuspend=1\n"},
    {**TUNED, BASE: "[main]\ninclude=mine\n[usb]\ndevices=1-2\nautosuspend=1\n"},
])
def test_settings_that_do_not_apply_are_not_blamed(tree, first, files):
    tree.device()
    write_all(tree, files)
    assert first()["set_by"] == "unknown"


@pytest.mark.parametrize("files, cause", [
    ({**TUNED, BASE: "[usb]\nautosuspend=0\n"}, "tuned"),
    ({"proc/cmdline": "ro usbcore.autosuspend=1 quiet\n"}, "kernel_command_line"),
    ({"etc/default/grub": 'GRUB_CMDLINE_LINUX="usbcore.autosuspend=1"\n'}, "kernel_command_line"),
])
def test_what_changes_only_the_delay_says_so(mousebench, tree, first, files, cause):
    tree.device()
    write_all(tree, files)
    assert first()["set_by"] == cause
    assert "changes only the delay" in " ".join(mousebench("power", "--root", tree.root).stdout.split())


def test_precedence_and_a_fix_for_every_cause(tree, first):
    tree.device()
    write_all(tree, {f"{WANTS}/powertop.service": UNIT, "etc/tlp.conf": ALLOW, RULES: AUTO, HWDB: ENTRY, **TUNED,
                     BASE: "[usb]\nautosuspend=1\n", "proc/cmdline": "usbcore.autosuspend=1\n"})
    mouse = first()
    assert mouse["set_by"] == "powertop"
    assert [each["source"] for each in mouse["evidence"]] == [
        "powertop", "tlp", "udev_rule", "hwdb", "tuned", "kernel_command_line"]
    run_fix(tree, mouse["fix"]["permanent"])
    assert first()["set_by"] == "tuned"
    assert "1111:2222" in (tree.root / "etc/tlp.conf").read_text()
    (tree.root / "etc/udev/rules.d/zz-mousebench-046d-c077.rules").unlink()
    assert [each["source"] for each in first()["evidence"]] == ["udev_rule", "tuned", "kernel_command_line"]


def test_tlp_suspends_what_is_not_hid_unless_denied(tree, first):
    tree.device(interface=VENDOR, event=4)
    tree.write("etc/tlp.conf", "# No newline at the end")
    pad = first()
    assert pad["set_by"] == "tlp"
    run_fix(tree, pad["fix"]["permanent"])
    assert first()["set_by"] == "unknown"


def test_an_enabled_unit_counts_without_its_file_but_not_when_masked(tree, first):
    tree.device()
    tree.link(f"{WANTS}/powertop.service", "/lib/systemd/system/powertop.service")
    assert first()["set_by"] == "powertop"
    tree.write("lib/systemd/system/powertop.service", UNIT)
    assert first()["evidence"][0]["file"] == "/lib/systemd/system/powertop.service"
    tree.link("etc/systemd/system/powertop.service", "/dev/null")
    assert first()["set_by"] == "unknown"


def test_qemu_is_known_where_the_vendor_hwdb_was_not_copied(tree, first):
    tree.device(id="0627:0001", product="QEMU USB Mouse")
    assert first()["set_by"] == "hwdb"
    tree.write(HWDB, ENTRY)
    assert first()["set_by"] == "unknown"


@pytest.mark.parametrize("relative", [False, True])
def test_symlinks_stay_in_the_tree(tree, first, tmp_path, relative):
    tree.device()
    outside = tmp_path / "outside.rules"
    outside.write_text(AUTO)
    tree.link(RULES, "../" * 30 * relative + str(outside))
    tree.link("etc/udev/rules.d/loop.rules", "loop.rules")
    os.mkfifo(tree.root / "etc/tlp.conf")
    assert first()["set_by"] == "unknown"
    tree.write(outside.relative_to("/"), AUTO)
    assert first()["set_by"] == "udev_rule"


def test_a_copy_without_symlinks(mousebench, tree, tmp_path):
    tree.hub("1-2")
    tree.device("1-2.1")
    shutil.copytree(tree.root / "sys/bus", tmp_path / "copy/sys/bus")
    result = mousebench.json("power", "--root", tmp_path / "copy")
    [mouse] = result["power"]["devices"]
    assert (mouse["can_suspend"], [hub["control"] for hub in mouse["chain"]]) == (True, ["auto", "auto"])
    assert mouse["controller"] is None and result["unavailable"]["power.devices.0.controller"]


@pytest.mark.parametrize("attribute, key, can_suspend, verdict", [
    ("power/control", "control", None, "inconclusive"),
    ("bmAttributes", "remote_wakeup", None, "inconclusive"),
    ("power/autosuspend_delay_ms", "autosuspend_delay_ms", True, "retest"),
    ("power/runtime_active_time", "suspended_pct", True, "retest"),
    ("idVendor", "id", True, "retest"),
])
@pytest.mark.parametrize("spoil", [lambda path: None, os.mkdir, lambda path: path.write_text("?!\n")],
                         ids=["missing", "unreadable", "nonsense"])
def test_an_attribute_that_cannot_be_had(tree, audit, attribute, key, can_suspend, verdict, spoil):
    spoil(tree.device(attributes={attribute: None}) / attribute)
    result = audit()
    [mouse] = result["power"]["devices"]
    assert (mouse[key], mouse["can_suspend"], result["verdict"]) == (None, can_suspend, verdict)
    assert result["unavailable"][f"power.devices.0.{key}"]
    assert ("policy_unknown" in codes(result["notes"])) == (can_suspend is None)


def test_an_unreadable_device_does_not_hide_a_finding(tree, audit):
    tree.device(control=None)
    tree.device("1-2")
    assert audit()["verdict"] == "retest"


def test_no_input_device_no_usb_and_no_sysfs(mousebench, tree, audit):
    shutil.rmtree(tree.device())
    assert [each["name"] for each in audit("--all")["power"]["devices"]] == ["usb1"]
    shutil.rmtree(tree.root / "sys/bus/usb")
    result = audit()
    assert (result["status"], codes(result["notes"])) == ("no_input", ["no_usb_input"])
    shutil.rmtree(tree.root / "sys")
    assert "no sysfs" in mousebench("power", "--root", tree.root, status=1).stderr


def test_strings_stay_text(mousebench, tree, first):
    tree.device(product="'\"; echo >oops $(echo >oops) %s \x1b[2J \udcff")
    tree.write("etc/udev/rules.d/a\necho >oops #.rules", AUTO)
    tree.write("etc/cron.d/b\necho >oops", "@reboot root powertop --auto-tune; echo >oops\n")
    mouse = first()
    assert mouse["product"].endswith("\x1b[2J \ufffd") and len(mouse["evidence"]) == 2
    text = mousebench("power", "--root", tree.root).stdout
    assert "\x1b" not in text and "\necho" not in text
    run_fix(tree, mouse["fix"]["permanent"])
    assert not (tree.root / "oops").exists()


def test_text_fits_80_columns_but_commands_are_whole(mousebench, tree, first):
    tree.device(id="0627:0001", product="QEMU USB Mouse")
    fix = first()["fix"]
    commands = {f"    {line}" for line in fix["now"] + fix["permanent"]}
    lines = set(mousebench("power", "--root", tree.root).stdout.splitlines())
    assert commands <= lines and "1-1  0627:0001  QEMU USB Mouse  [virtual device]" in lines
    assert max(map(len, lines - commands)) <= 80
