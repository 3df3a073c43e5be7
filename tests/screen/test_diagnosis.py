"""The Diagnosis view, at 80x24."""
import re

import pytest

TABS = ("Rate and gaps", "Buttons", "Wheel", "Motion", "CPI")
GUIDED_S = 90


def open_tab(screen, tab, *arguments):
    tester = screen("--demo", "--demo-rate", 1000, *arguments)
    tester.wait_for("Intervals")
    tester.keys("F7", *["Tab"] * TABS.index(tab))
    tester.wait_for(f"[{tab}]")
    return tester


@pytest.mark.parametrize("tab, fault", [("Rate and gaps", "stalls"), ("Buttons", "bounce"), ("Wheel", "reversal"),
                                        ("Motion", "clipping")])
def test_each_tab_finds_its_fault_live(screen, mousebench, tab, fault):
    tester = open_tab(screen, tab, "--demo-fault", fault)
    tester.wait_for(re.compile(r"^ ! \w", re.MULTILINE), GUIDED_S)
    tester.keys("Escape")
    tester.wait_for("Rate per 500 ms")
    assert not mousebench.archive.exists()


@pytest.mark.parametrize("tab, steps", [("Buttons", 3), ("Wheel", 5), ("Motion", 3)])
def test_enter_walks_through_the_steps_and_the_run_is_saved(screen, mousebench, tab, steps):
    tester = open_tab(screen, tab)
    tester.keys("Space")
    tester.wait_for("REC")
    tester.keys("Tab")
    tester.wait_for("Not during a run")
    for step in range(1, steps + 1):
        tester.wait_for(f"Step {step} of {steps}")
        tester.keys("Enter")
    tester.wait_for("Saved as run 1")
    assert mousebench.json("show", 1)["kind"] == tab.lower()


def test_a_cpi_test_goes_on_by_itself_and_its_figure_reaches_the_profile(screen, mousebench):
    tester = open_tab(screen, "CPI", "--distance", "5cm")
    tester.keys("Space")
    tester.wait_for(re.compile(r"50\s+mm\s+apart"))
    tester.wait_for("Saved as run 1", GUIDED_S)
    tester.keys("y")
    tester.wait_for("New profile")
    tester.keys("Enter")
    tester.wait_for("Profile saved")
    assert f"dpi = {mousebench.json('show', 1)['motion']['cpi']:.0f}\n" in mousebench.config.read_text()


def test_three_runs_end_on_their_spread(screen, mousebench):
    tester = screen("--demo", "--demo-rate", 1000, "--runs", 3, "-t", "3s")
    tester.wait_for("sustained")
    tester.keys("Space")
    tester.wait_for("(2/3)")
    tester.wait_for(re.compile(r"Sustained rate, Hz +(99|100)\d\.\d .* %"), GUIDED_S)
    assert len(mousebench.json("runs")["runs"]) == 3
