"""The catalogues, as the build has compiled them."""
import gettext

from support.paths import BUILD, SOURCE

CODES = sorted(path.stem for path in (SOURCE / "po").glob("*.po"))


def translator(code):
    return str if code == "en" else gettext.translation("mousebench", BUILD / "po", [code]).gettext
