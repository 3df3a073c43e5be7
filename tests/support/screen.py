"""Runs a program in a tmux server of its own, types at it, and reads its screen."""
import contextlib
import os
import re
import shlex
import signal
import subprocess
import tempfile
from pathlib import Path

from support import sanitizers
from support.waiting import TIMEOUT_S, wait_until

TMUX_CONFIG = """\
set -g status off
set -g prefix None
set -s escape-time 0
"""

# This shell outlives the program, to note how it ended and to keep its last screen. Its traps are
# handlers and not ignores, which the program would inherit.
SUPERVISOR = """\
trap : HUP INT QUIT TERM
stty -g >{folder}/modes-before
sh -c 'echo $$ >"$0"; exec "$@"' {folder}/pid {command}
status=$?
stty -g >{folder}/modes-after
echo $status >{folder}/status
exec cat >/dev/null
"""


class Screen:
    def __init__(self, mousebench, command, size, env):
        # Not under pytest's directory, whose path can be too long for a socket.
        self._scratch = tempfile.TemporaryDirectory(prefix="screen-")
        self._folder = Path(self._scratch.name)
        self._logs = mousebench.logs
        self._attached = True
        variables = mousebench.environment({"TERM": "tmux-256color", **(env or {})})
        words = ["env", "-i", *(f"{name}={value}" for name, value in variables.items()), *map(str, command)]
        script = SUPERVISOR.format(folder=shlex.quote(str(self._folder)), command=shlex.join(words))
        (self._folder / "supervisor").write_text(script)
        (self._folder / "config").write_text(TMUX_CONFIG)
        self.tmux("-f", self._folder / "config", "new-session", "-d", "-x", size[0], "-y", size[1],
                  "-c", mousebench.home, "sh", self._folder / "supervisor")
        self.pid = int(wait_until(lambda: self._note("pid"), "the program to start"))

    def _note(self, name):
        path = self._folder / name
        return path.read_text().strip() if path.exists() else ""

    def tmux(self, *arguments):
        command = ["tmux", "-u", "-S", self._folder / "socket", *map(str, arguments)]
        environment = {"PATH": os.environ.get("PATH", os.defpath), "LANG": "C.UTF-8"}
        done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True,
                              timeout=TIMEOUT_S, encoding="utf-8", errors="replace")
        if done.returncode:
            raise AssertionError(f"tmux {arguments}: {done.stderr}")
        return done.stdout

    def keys(self, *names):
        """Keys by tmux's names: "q", "Space", "Enter", "Escape", "Tab", "BSpace", "Up", "F1", "C-c"."""
        self.tmux("send-keys", "--", *names)

    def type(self, text):
        """Text or bytes, exactly as given."""
        data = text.encode() if isinstance(text, str) else text
        self.tmux("send-keys", "-H", *(f"{byte:x}" for byte in data))

    def text(self, colours=False):
        """Every row, with its spaces. `colours` keeps the escape codes for colours and attributes."""
        return self.tmux("capture-pane", "-p", "-N", *(["-e"] if colours else []))

    def lines(self):
        return self.text().split("\n")[:-1]

    def query(self, name):
        """One of tmux's facts about the pane, such as alternate_on, cursor_flag or mouse_any_flag."""
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def wait_for(self, wanted, timeout=TIMEOUT_S):
        """Waits for text, a compiled pattern, or a function of the screen's text. Returns that screen."""
        matches = wanted.search if isinstance(wanted, re.Pattern) else wanted
        if isinstance(wanted, str):
            matches = re.compile(re.escape(wanted)).search

        def look():
            text = self.text()
            if self.status is not None:
                sanitizers.check(self._logs, self.status, text)
            return matches(text) and text

        return wait_until(look, lambda: f"{wanted!r} {self._describe()}", timeout)

    def wait_gone(self, text, timeout=TIMEOUT_S):
        def gone(screen):
            return text not in screen

        return self.wait_for(gone, timeout)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)

    def signal(self, number):
        os.kill(self.pid, number)

    def hang_up(self):
        """Takes the terminal away and sends SIGHUP, as a dropped SSH connection does."""
        self._detach()
        with contextlib.suppress(ProcessLookupError):
            self.signal(signal.SIGHUP)

    @property
    def status(self):
        """None while the program runs; 128 + N after death by signal N."""
        note = self._note("status")
        return int(note) if note else None

    def wait_exit(self, timeout=TIMEOUT_S):
        """Returns the exit status."""
        wait_until(lambda: self.status is not None, lambda: f"the program to end {self._describe()}", timeout)
        sanitizers.check(self._logs, self.status, self.text() if self._attached else "")
        return self.status

    def modes_restored(self):
        """Whether the program, once ended, left the terminal's modes as it found them."""
        self.wait_exit()
        return self._note("modes-before") == self._note("modes-after")

    def _describe(self):
        state = "running" if self.status is None else f"exit status {self.status}"
        return f"({state}) on this screen:\n{self.text() if self._attached else '(hung up)'}"

    def _detach(self):
        if self._attached:
            self._attached = False
            self.tmux("kill-server")

    def _signal_if_running(self, number):
        if self.status is None:
            with contextlib.suppress(ProcessLookupError):
                self.signal(number)

    def close(self):
        """Lets the program end by itself, so that leaks are reported and coverage is written."""
        with self._scratch:
            try:
                for number in (signal.SIGHUP, signal.SIGCONT):
                    self._signal_if_running(number)
                self.wait_exit()
            finally:
                self._signal_if_running(signal.SIGKILL)
                self._detach()


class Screens:
    """screen("--demo", size=(80, 24), env={"NO_COLOR": "1"}) starts mousebench and gives its Screen.

    It shares the home directory of the `mousebench` fixture.
    """

    def __init__(self, mousebench, cleanup):
        self._mousebench = mousebench
        self._cleanup = cleanup

    def command(self, *words, size=(80, 24), env=None):
        """Any command, with mousebench on its PATH."""
        screen = Screen(self._mousebench, words, size, env)
        self._cleanup.callback(screen.close)
        return screen

    def __call__(self, *arguments, **options):
        return self.command(self._mousebench.path, *arguments, **options)

    def shell(self, size=(80, 24), env=None):
        """An interactive shell, for job control: without one, the kernel ignores Ctrl-Z."""
        screen = self.command("bash", "--norc", "--noprofile", size=size, env={"PS1": "$ ", **(env or {})})
        screen.wait_for("$")
        return screen
