"""A made-up archive of MouseLatencyTester's, in any version of its schema."""
import contextlib
import sqlite3

SAMPLES = [(4.125, "01.250"), (5.25, "02.500"), (3.875, "03.750"), (4.5, "05.000"), (12.25, "06.250")]

# By version, the columns that it adds to each table.
COLUMNS = [
    {"devices": "name manufacturer model notes created_at",
     "runs": "device_id name polling_rate_hz connection_mode mouse_firmware notes target_samples calibration_us "
             "light_start light_end started_at ended_at",
     "samples": "run_id seq latency_ms timestamp"},
    {"devices": "serial_number switch_type default_firmware", "runs": "dpi debounce_setting teensy_firmware is_demo"},
    {"devices": "hardware_id"},
    {"runs": "mode optical_dark optical_bright optical_threshold", "samples": "raw_optical"},
]
ROWS = {
    "devices": [{"name": "Mäuschen [8K]", "manufacturer": "Acme", "notes": "one\r\ntwo", "serial_number": "SN77",
                 "default_firmware": "2.0", "hardware_id": "373B:11D9"},
                {"name": "mäuschen (8k)", "hardware_id": "not an id"}],
    "runs": [{"device_id": 2, "name": "Light", "started_at": "2026-12-01T09:00:00", "calibration_us": 0, "is_demo": 1,
              "mode": "probe_to_photon", "optical_dark": 100, "optical_bright": 800, "optical_threshold": 450},
             {"device_id": 1, "name": "Cable'); DROP TABLE runs; --", "started_at": "2026-07-14T10:00:00",
              "polling_rate_hz": 1000, "mouse_firmware": "1.10", "target_samples": 50, "calibration_us": 262,
              "dpi": 1600, "is_demo": 0, "mode": "probe_to_pc"}],
    "samples": [*({"run_id": 2, "seq": seq, "latency_ms": ms, "timestamp": f"2026-07-14T10:00:{time}"}
                  for seq, (ms, time) in reversed(list(enumerate(SAMPLES, 1)))),
                {"run_id": 1, "seq": 1, "latency_ms": 21.5, "timestamp": "2026-12-01T09:00:04", "raw_optical": 470},
                {"run_id": 9, "seq": 1, "latency_ms": 99}],
}


def write_archive(path, version=3):
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        for table, rows in ROWS.items():
            names = [name for added in COLUMNS[:version + 1] for name in added.get(table, "").split()]
            db.execute(f"CREATE TABLE {table} (id INTEGER PRIMARY KEY, {', '.join(names)})")
            db.executemany(f"INSERT INTO {table} VALUES (NULL{', ?' * len(names)})",
                           [[row.get(name) for name in names] for row in rows])
        db.execute(f"PRAGMA user_version = {version}")
    return path
