"""doctor --probe against the simulated probe. Faulty rigs are left to the unit test of the steps."""
import pytest

DEMO = ("doctor", "--probe", "--demo")
STEPS = ["banner", "contact", "oled", "light", "calibration", "test_mode", "button_1", "button_2"]


def examine(mousebench, *arguments):
    return {entry["check"]: entry for entry in mousebench.json(*DEMO, *arguments)["checks"]}


def test_the_simulated_rig_passes_and_is_marked(mousebench):
    checks = examine(mousebench)
    assert list(checks) == STEPS
    for name, entry in checks.items():
        assert list(entry) == ["check", "subject", "status", "message", "remedy"]
        assert (entry["subject"], entry["status"]) == ("simulated", "note" if name == "light" else "ok")
    assert checks["banner"]["message"] == "firmware 2.0"
    assert "simulated light is steady" in checks["light"]["message"]
    assert "in sync" in checks["calibration"]["message"]
    assert checks["button_2"]["message"] == "presses: 10 of 10"
    assert not list(mousebench.home.iterdir())


@pytest.mark.parametrize("version, lacks", [
    ("1.0", {"light", "test_mode", "button_1", "button_2"}),
    ("1.1", {"test_mode", "button_1", "button_2"}),
    ("1.2", {"test_mode", "button_1", "button_2"}),
    ("1.3", {"button_1", "button_2"}),
    ("1.4", set()),
    ("1.5", set()),
])
def test_old_firmware_skips_what_it_lacks(mousebench, version, lacks):
    checks = examine(mousebench, "--demo-firmware", version)
    assert {name for name in STEPS if "needs firmware" in checks[name]["message"]} == lacks
    passed = {name for name in STEPS if checks[name]["status"] == "ok"}
    assert passed == set(STEPS) - lacks - {"oled", "light"}
    assert checks["banner"]["message"] == f"firmware {version}"
    assert "calibrated" in checks["calibration"]["message"]
    assert "only at boot" in checks["oled"]["message"] and "replug" in checks["oled"]["remedy"]


def test_prompts_go_to_stderr_and_results_to_stdout(mousebench):
    result = mousebench(*DEMO)
    assert all(f"Step {number} of 8." in result.stderr for number in range(1, 9))
    results, summary = " ".join(result.stdout.split()).split("Summary (simulated) ")
    assert "ok contact: simulated the tip touched the tape" in results
    assert summary == ("Passed banner, contact, oled, calibration, test_mode, button_1, button_2 "
                       "Not checked light")


def test_a_step_gives_up_and_says_what_to_check(mousebench):
    button = examine(mousebench, "--wait", "1s")["button_1"]
    assert button["status"] == "warning" and "gave up after 1" in button["message"]
    assert "pad B0" in button["remedy"]


def test_a_missing_port_is_an_error(mousebench):
    result = mousebench("doctor", "--probe", "--port", "gone", status=1)
    assert "gone" in result.stderr and result.stdout == ""


@pytest.mark.parametrize("arguments, words", [
    (["--demo"], "only with --probe"),
    (["--probe", "--demo", "--profile", "mine"], "--profile does not apply"),
])
def test_an_option_of_the_other_form_is_refused(mousebench, arguments, words):
    assert words in mousebench("doctor", *arguments, status=2).stderr
