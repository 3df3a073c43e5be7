"""The monitor of a guest that was booted with a VGA device, as QEMU's screendump sees it."""
from support.guest import TIMEOUT_S
from support.waiting import wait_until

CARD = "/dev/dri/card0"
# Words on blue, with no cursor to blink.
DRAW_CONSOLE = r"printf '\033[?25l\033[44m\033[2J\033[HThe console' >/dev/tty1"


class GuestDisplay:
    """Loads the driver and draws on the console. `console` is the picture that results."""

    def __init__(self, guest, folder):
        self._guest = guest
        self._dump = folder / "screen.ppm"
        guest.output("modprobe bochs")
        guest.wait_for(f"test -c {CARD} -a -c /dev/fb0")
        guest.output(DRAW_CONSOLE)
        self.console = wait_until(self._finished_console, "the console to be drawn", TIMEOUT_S)

    def _finished_console(self):
        pixels = self.pixels()
        ends_blue = pixels.endswith(bytes((0, 0, 170)))
        return ends_blue and bytes((170, 170, 170)) in pixels and pixels == self.pixels() and pixels

    def pixels(self):
        """Red, green and blue, a byte each."""
        self._guest.qmp("screendump", filename=str(self._dump))
        _magic, _size, _maximum, pixels = self._dump.read_bytes().split(b"\n", 3)
        return pixels

    def look(self):
        """black, white or console if every pixel agrees; otherwise mixed."""
        pixels = self.pixels()
        known = {"black": bytes(len(pixels)), "white": b"\xff" * len(pixels), "console": self.console}
        return next((name for name, picture in known.items() if picture == pixels), "mixed")

    def wait_for(self, wanted, timeout=TIMEOUT_S):
        wait_until(lambda: self.look() == wanted, lambda: f"a {wanted} screen, not {self.look()}", timeout)
