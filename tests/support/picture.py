"""Reads pictures back: a PNG's pixels, and a PDF's words and pixels through poppler."""
import collections
import html
import re
import struct
import subprocess
import zlib

Word = collections.namedtuple("Word", "text left top right bottom")

# Of the first four runs, in the light theme.
COLOURS = [(0x00, 0x72, 0xB2), (0xD5, 0x5E, 0x00), (0x00, 0x9E, 0x73), (0xCC, 0x79, 0xA7)]


class Pixels:
    def __init__(self, width, rgb):
        self.width, self.height, self.rgb = width, len(rgb) // 3 // width, bytes(rgb)

    def ink(self, colour):
        """Every (x, y) of that colour. Poppler may round a channel differently."""
        pattern = b"".join(b"[\\x%02x-\\x%02x]" % (max(c - 2, 0), min(c + 2, 255)) for c in colour)
        starts = (match.start() for match in re.finditer(pattern, self.rgb))
        return [(at // 3 % self.width + 0.5, at // 3 // self.width + 0.5) for at in starts if at % 3 == 0]


def paeth(left, above, corner):
    return min((left, above, corner), key=lambda value: abs(left + above - corner - value))


def read_png(path):
    data = path.read_bytes()
    assert data[:8] == b"\x89PNG\r\n\x1a\n" and data[24:26] == b"\x08\x02", "8-bit RGB"
    width, height = struct.unpack(">II", data[16:24])
    packed, at = b"", 8
    while at < len(data):
        length, = struct.unpack_from(">I", data, at)
        packed += data[at + 8:at + 8 + length] if data[at + 4:at + 8] == b"IDAT" else b""
        at += length + 12
    raw, stride, rgb = zlib.decompress(packed), 3 * width + 1, bytearray()
    guesses = [lambda *_: 0, lambda a, b, c: a, lambda a, b, c: b, lambda a, b, c: (a + b) // 2, paeth]
    above = bytearray(stride + 2)
    for y in range(height):
        guess, row = guesses[raw[y * stride]], bytearray(3) + raw[y * stride + 1:(y + 1) * stride]
        for i in range(3, len(row)):
            row[i] = (row[i] + guess(row[i - 3], above[i], above[i - 3])) % 256
        rgb += row[3:]
        above = row
    return Pixels(width, rgb)


class Pdf:
    """Places are in pixels, at one to a point."""

    def __init__(self, path):
        self.path = path
        boxes = subprocess.check_output(["pdftotext", "-bbox", "-enc", "UTF-8", path, "-"], encoding="utf-8")
        found = re.findall(r'<word xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</word>', boxes)
        self.words = [Word(html.unescape(word[4]), *map(float, word[:4])) for word in found]
        self.text = " ".join(word.text for word in self.words)

    def pixels(self):
        ppm = subprocess.check_output(["pdftoppm", "-r", "72", "-aaVector", "no", self.path])
        _, size, _, rgb = ppm.split(b"\n", 3)
        return Pixels(int(size.split()[0]), rgb)

    def ink(self, run=0):
        """The run's ink in a picture of one panel, as values read off the labels of its linear axes."""
        legend = max(w.bottom for w in self.words if w.text in ("median", "reports", "lowest") and w.top < 200)
        numbers = [word for word in self.words if re.fullmatch(r"-?[\d.]+", word.text) and word.bottom > legend + 1]
        row = collections.Counter(round(word.top) for word in numbers).most_common(1)[0][0]
        across = sorted(((w.left + w.right) / 2, float(w.text)) for w in numbers if round(w.top) == row)
        up = sorted(((w.top + w.bottom) / 2, float(w.text)) for w in numbers if round(w.top) < row)
        # The labels at the ends may have been moved inwards.
        return [(along(across[1:-1], x), along(up, y) if up else y)
                for x, y in self.pixels().ink(COLOURS[run]) if y > legend + 2]


def along(ticks, place):
    (first, low), (last, high) = ticks[0], ticks[-1]
    return low + (place - first) * (high - low) / (last - first)
