"""Turning a source file into text, in the encoding that its paper declares."""

import codecs
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

MAX_PAPER_CHARACTERS = 20_000_000
_DECLARATION = re.compile(
    r"^[^%\n]*\\(?:usepackage|RequirePackage)\s*\[(?P<options>[^\]]{0,200})\]\s*\{[^}]{0,200}inputen[cx]"
    r"|^[^%\n]*\\(?:inputencoding\s*|PassOptionsToPackage\s*(?=\{[^}]{0,200}\}\s*\{inputenc))"
    r"\{(?P<name>[^}]{0,200})\}"
    r"|^%\s*!\s*TeX\s+encoding\s*=(?P<editor>.*)",
    re.MULTILINE | re.IGNORECASE,
)
# The names that inputenc and editors use and Python does not.
_ALIASES = {
    "ansinew": "cp1252",
    "applemac": "mac_roman",
    "macce": "mac_latin2",
    "cp437de": "cp437",
    "isolatin": "latin1",
    "isolatin9": "latin9",
    "windows latin 1": "cp1252",
}


def declared_encoding(paths: Iterable[Path]) -> str | None:
    """The first encoding other than UTF-8 that one of the files declares."""
    for path in paths:
        for match in _DECLARATION.finditer(_bytes(path).decode("latin1").replace("\r", "\n")):
            for name in reversed(match[match.lastgroup or 0].lower().split(",")):
                try:
                    codec = codecs.lookup(_ALIASES.get(name.strip(), name.strip())).name
                    b"a".decode(codec)  # Some codecs are not for text.
                except (LookupError, ValueError):
                    continue
                if codec not in ("utf-8", "ascii"):
                    return codec
    return None


def read_source(path: Path, encoding: str | None = None) -> str:
    """A file that is not valid UTF-8 is read as it declares, or else in its paper's `encoding`."""
    content = _bytes(path)
    try:
        has_utf16_mark = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
        text = content.decode("utf-16" if has_utf16_mark else "utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode(declared_encoding([path]) or encoding or "utf-8-sig", "replace")
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text))


def _bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_PAPER_CHARACTERS)
