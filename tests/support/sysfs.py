"""Made-up trees of sys/ and etc/, laid out as the kernel does, for --root."""
import os

CONTROLLER = "sys/devices/pci0000:00/0000:00:14.0"
HID, STORAGE, HUB, VENDOR = "03", "08", "09", "ff"


class Tree:
    """A machine with one controller and its root hub, usb1."""

    def __init__(self, root):
        self.root = root
        self.folders = {}
        self.write(f"{CONTROLLER}/power/control", "on\n")
        self.write(f"{CONTROLLER}/power/runtime_status", "active\n")
        (root / "sys/bus/pci/drivers/xhci_hcd").mkdir(parents=True)
        self.link(f"{CONTROLLER}/driver", "../../../bus/pci/drivers/xhci_hcd")
        self.hub("usb1", id="1d6b:0002", product="xHCI Host Controller")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def link(self, name, target):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(target)

    def _add(self, folder, attributes):
        for attribute, value in attributes.items():
            if value is not None:
                self.write(folder / attribute, os.fsencode(str(value)) + b"\n")
        self.link(f"sys/bus/usb/devices/{folder.name}", os.path.relpath(folder, self.root / "sys/bus/usb/devices"))

    def device(self, name="1-1", id="046d:c077", product="Optical Mouse", control="auto", delay_ms=2000,
               interface=HID, event=None, attributes=None):
        """Adds a device below its hub. `attributes` override the others, and None leaves one out."""
        if name.startswith("usb"):
            parent, port = self.root / CONTROLLER, f"{name[3:]}-0"
        else:
            parent, port = self.folders[name.rpartition(".")[0] or f"usb{name.partition('-')[0]}"], name
        folder = self.folders[name] = parent / name
        self._add(folder / f"{port}:1.0", {"bInterfaceClass": interface, "supports_autosuspend": 1,
                                           "ep_81/type": "Interrupt", "ep_81/bInterval": "0a"})
        if event is not None:
            below = f"0003:{id.upper()}.0001/" if interface == HID else ""
            (folder / f"{port}:1.0/{below}input/input9/event{event}").mkdir(parents=True)
        self._add(folder, {
            "idVendor": id[:4], "idProduct": id[5:], "product": product, "speed": 12, "bmAttributes": "a0",
            "bDeviceClass": HUB if interface == HUB else "00", "devnum": len(self.folders),
            "dev": f"189:{len(self.folders) - 1}", "power/control": control,
            "power/autosuspend_delay_ms": delay_ms,
            "power/runtime_status": "suspended" if control == "auto" else "active",
            "power/runtime_active_time": 1000, "power/runtime_suspended_time": 3000, **(attributes or {})})
        return folder

    def hub(self, name, id="05e3:0608", product="USB2.0 Hub", **options):
        return self.device(name, id, product, delay_ms=0, interface=HUB, **options)
