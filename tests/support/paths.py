"""Where the sources and the built programs are."""
import os
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
SOURCE = TESTS.parent
BUILD = Path(os.environ.get("BUILDDIR", SOURCE / "build")).resolve()
PROGRAM = BUILD / "mousebench"
