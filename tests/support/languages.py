"""The catalogues, as the build has compiled them."""
import gettext
import unicodedata

from support.paths import BUILD, SOURCE

CODES = sorted(path.stem for path in (SOURCE / "po").glob("*.po"))


def translator(code):
    return str if code == "en" else gettext.translation("mousebench", BUILD / "po", [code]).gettext


def width(text):
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)
