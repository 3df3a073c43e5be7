"""Made-up recordings whose figures are known."""


def evemu(times_us, name="Test mouse", dx=5):
    lines = ["# EVEMU 1.3", f"N: {name}", "I: 0003 1209 0001 0111"]
    for time_us in times_us:
        stamp = f"E: {time_us // 10**6}.{time_us % 10**6:06}"
        lines += [f"{stamp} 0002 0000 {dx:04}", f"{stamp} 0000 0000 0000"]
    return "\n".join(lines) + "\n"


def steady(hz, seconds):
    """Times from 0 to `seconds`, both included."""
    return [i * 10**6 // hz for i in range(round(hz * seconds) + 1)]
