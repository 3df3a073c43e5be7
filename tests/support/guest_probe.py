"""A probe for the guest: a USB serial gadget with a Teensy's id, and fake-probe at its far end."""
import signal

PORT = "/dev/ttyACM0"
MOUSE = "/tmp/mouse"
FOLDER = "/sys/kernel/config/usb_gadget/probe"
MAKE_GADGET = f"""set -e
    modprobe -a dummy_hcd libcomposite usb_f_acm
    mount -t configfs configfs /sys/kernel/config
    mkdir {FOLDER}; cd {FOLDER}
    mkdir strings/0x409 configs/c.1 functions/acm.0
    echo 0x16c0 >idVendor; echo 0x0483 >idProduct
    echo 'USB Serial' >strings/0x409/product; echo 12345 >strings/0x409/serialnumber
    ln -s functions/acm.0 configs/c.1"""
REMOVE_GADGET = f"""set -e
    cd {FOLDER}; rm configs/c.1/acm.0; rmdir strings/0x409 configs/c.1 functions/acm.0
    cd /; rmdir {FOLDER}; umount /sys/kernel/config
    rmmod usb_f_acm dummy_hcd"""
PLUG = f"echo dummy_udc.0 >{FOLDER}/UDC; until [ -c {PORT} ]; do sleep 0.05; done"
UNPLUG = f"echo >{FOLDER}/UDC; while [ -c {PORT} ]; do sleep 0.05; done"


class GuestProbe:
    """Starts unplugged. Its mouse is MOUSE, and clicks after each touch once a host has greeted the probe."""

    def __init__(self, guest, firmware, light_ms=0):
        """With `light_ms`, the sensor sees a flash that long after each click."""
        major, minor = map(int, firmware.split("."))
        self._guest = guest
        guest.output(MAKE_GADGET)
        self._job = guest.start(f"exec fake-probe /dev/ttyGS0 {MOUSE} {major * 100 + minor} {light_ms * 1000}")
        guest.wait_for(f"test -e {MOUSE}")

    def close(self):
        """Leaves the guest's kernel as it was, without the gadget's USB bus."""
        if self._guest.alive:
            self._guest.run(f"kill -{int(signal.SIGKILL)} {self._job.pid}")
            self._job.wait()
            self._guest.output(REMOVE_GADGET)

    def plug(self):
        self._guest.output(PLUG)

    def unplug(self):
        self._guest.output(UNPLUG)

    def truths_ms(self):
        """For each touch that the host accepted, the least and the most that its latency can have been."""
        return [tuple(int(us) / 1000 for us in line.split()) for line in self._job.so_far().stdout.splitlines()]
