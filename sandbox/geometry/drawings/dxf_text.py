"""Text in a DXF. Before AutoCAD 2007 it is in the header's code page, with escapes for the rest."""

import codecs
import re
from pathlib import Path

from sandbox.files.access import read_text

_BINARY_SENTINEL = b"AutoCAD Binary DXF\r\n\x1a\0"
_FIRST_IN_UTF8 = "AC1021"
_DEFAULT_PAGE = "1252"
# All that $DWGCODEPAGE can name. ezdxf knows those of Windows, and takes the others for Western.
_CODE_PAGE = re.compile(r"(?:ansi|dos)_?(\d+)|iso.?8859.\d+|mac.*|big5|ksc5601|johab|gb2312")
# Four digits, or the eight that ezdxf writes beyond U+FFFF.
_ESCAPE = re.compile(r"\\U\+((?:000[1-9A-F]|0010)[0-9A-F]{4}|[0-9A-F]{4})", re.IGNORECASE)
# A digit that picks an East Asian code page, and two bytes in it.
_MULTIBYTE_ESCAPE = re.compile(r"\\M\+([1-5])([0-9A-Fa-f]{4})")
_MULTIBYTE_CODECS = {"1": "cp932", "2": "cp950", "3": "cp949", "4": "cp1361", "5": "cp936"}


def is_binary_dxf(data: bytes) -> bool:
    return data.startswith(_BINARY_SENTINEL)


def code_page_of(data: bytes) -> str | None:
    """The codec that the header of a file before AutoCAD 2007 names, if it is not the default.

    Scripts leave the default in place whatever they write, and an editor that saves a file with a
    byte-order mark has changed its encoding.
    """
    page = _CODE_PAGE.fullmatch(_header_variable(data, b"DWGCODEPAGE").lower())
    if not page or page[1] == _DEFAULT_PAGE or data.startswith(codecs.BOM_UTF8):
        return None
    if _header_variable(data, b"ACADVER") >= _FIRST_IN_UTF8:
        return None
    name = f"cp{page[1]}" if page[1] else "mac_roman" if page[0][:3] == "mac" else page[0]
    try:
        return codecs.lookup(name).name
    except LookupError:
        return None


def _header_variable(data: bytes, name: bytes) -> str:
    """The value of a text variable, or "". It is needed before the file can be decoded."""
    # The group code is a line in a text file, after any comments, and 1 or 2 bytes in a binary one.
    group_code = rb"(?:\s+999 *[\r\n]+[^\r\n]*)*\s+0*[13]\s+|\0[\x01\x03]\0?"
    found = re.search(rb"\$%b(?:%b)([^\0\r\n]*)" % (name, group_code), data)
    return found[1].decode("latin-1").strip() if found else ""


def text_of(path: Path, code_page: str | None) -> str:
    # A long text is split across tags, at times in the middle of a character.
    return path.read_text(code_page, errors="replace") if code_page else read_text(path)


def may_be_garbled(name: str, code_page: str) -> bool:
    """Whether a name's bytes are not valid in this code page, or are valid UTF-8 as well."""
    data = name.encode(code_page, "ignore")
    return "\ufffd" in name or (
        not data.isascii() and data.decode(errors="ignore").encode() == data
    )


def recoded(name: str, read_as: str, code_page: str) -> str:
    """A name that ezdxf read in one code page, in the right one."""
    return name.encode(read_as, "surrogateescape").decode(code_page, "replace")


def unescaped(name: str) -> str:
    r"""With \U+041E and \M+182A0 as their characters."""
    name = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), name)
    # A character beyond U+FFFF may come as two halves.
    name = name.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _MULTIBYTE_ESCAPE.sub(_multibyte_character, name)


def _multibyte_character(escape: re.Match[str]) -> str:
    try:
        return bytes.fromhex(escape[2]).decode(_MULTIBYTE_CODECS[escape[1]])
    except UnicodeDecodeError:
        return escape[0]
