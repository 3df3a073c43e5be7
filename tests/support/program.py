"""Runs the built mousebench in a home directory of its own."""
import os
import subprocess
import tempfile

from support import sanitizers
from support.paths import PROGRAM
from support.result import Result
from support.waiting import TIMEOUT_S, wait_until


def written_to(file):
    """Reads without moving the offset, which the writer shares."""
    return os.pread(file.fileno(), os.fstat(file.fileno()).st_size, 0)


class Process:
    """A mousebench in the background. Its output goes to files, so it never waits for the test to read."""

    def __init__(self, command, logs, **options):
        self._logs = logs
        self._outputs = tempfile.TemporaryFile(), tempfile.TemporaryFile()
        streams = {"stdin": subprocess.DEVNULL, "stdout": self._outputs[0], "stderr": self._outputs[1]}
        self.popen = subprocess.Popen(command, start_new_session=True, **{**streams, **options})
        self.pid = self.popen.pid
        self._checked = False

    def so_far(self):
        """A Result whose status is None while the program runs."""
        return Result.decode(self.popen.poll(), *map(written_to, self._outputs))

    def wait_for(self, text, timeout=TIMEOUT_S):
        """Waits for text on stdout or stderr."""
        wait_until(lambda: any(text in output for output in self.so_far()[1:]),
                   lambda: f"{text!r} in {self.so_far()}", timeout)

    def signal(self, number):
        self.popen.send_signal(number)

    def wait(self, status=0, timeout=TIMEOUT_S, input=None):
        """Returns the Result, having checked its exit status. Death by a signal is a negative status."""
        try:
            self.popen.communicate(input, timeout)
        except subprocess.TimeoutExpired:
            self.popen.kill()
            self.popen.wait()
            raise AssertionError(f"{self.popen.args} ran for over {timeout} s: {self.so_far()}") from None
        result = self.so_far()
        self._checked = True
        sanitizers.check(self._logs, result.status, result.stderr)
        return result.expect(status)

    def close(self):
        with self._outputs[0], self._outputs[1]:
            if not self._checked:
                self.popen.terminate()
                self.wait(status=None)


class Mousebench:
    """mousebench("runs") gives a Result, and fails the test unless the exit status is `status` (None: any).

    `input` is text or bytes for stdin. `env` adds variables, or removes those set to None. Other keywords go
    to subprocess.Popen. The working directory is `home`.
    """

    def __init__(self, folder, cleanup):
        self.path = PROGRAM
        self.home = folder / "home"
        self.archive = self.home / ".local/share/mousebench/archive.db"
        self.config = self.home / ".config/mousebench/mousebench.ini"
        self.logs = folder / "sanitizer"
        self._cleanup = cleanup
        self.home.mkdir()
        self.logs.mkdir()
        cleanup.callback(sanitizers.check, self.logs)

    def environment(self, changes=None):
        variables = {
            "PATH": f"{self.path.parent}:{os.environ.get('PATH', os.defpath)}",
            "HOME": self.home,
            "XDG_DATA_HOME": self.archive.parent.parent,
            "XDG_CONFIG_HOME": self.config.parent.parent,
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            **sanitizers.options(self.logs),
            **(changes or {}),
        }
        return {name: str(value) for name, value in variables.items() if value is not None}

    def start(self, *arguments, env=None, **options):
        command = [self.path, *(word if isinstance(word, bytes) else str(word) for word in arguments)]
        process = Process(command, self.logs, **{"cwd": self.home, "env": self.environment(env), **options})
        self._cleanup.callback(process.close)
        return process

    def __call__(self, *arguments, status=0, input=None, timeout=TIMEOUT_S, **options):
        if input is not None:
            options["stdin"] = subprocess.PIPE
            input = input.encode() if isinstance(input, str) else input
        return self.start(*arguments, **options).wait(status, timeout, input)

    def json(self, *arguments, **options):
        """Adds --json, and parses the output."""
        return self(*arguments, "--json", **options).json()

    def write(self, name, content):
        """Writes text or bytes to a file, relative to `home`, and returns its path."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path
