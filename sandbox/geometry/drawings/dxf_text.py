"""Text in a DXF. Before AutoCAD 2007 it is in the header's code page, with escapes for the rest."""

import codecs
import re
from itertools import pairwise, takewhile
from pathlib import Path

from sandbox.files.access import read_text

_FIRST_IN_UTF8 = "AC1021"
# All that $DWGCODEPAGE can name. ezdxf knows those of Windows, and takes the others for Western.
_CODE_PAGE = re.compile(r"(?:ansi|dos)_?(\d+)|iso.?8859.\d+|mac.*|big5|ksc5601|johab|gb2312")
# Four digits, or the eight that ezdxf writes beyond U+FFFF.
_ESCAPE = re.compile(r"\\U\+((?:000[1-9A-F]|0010)[0-9A-F]{4}|[0-9A-F]{4})", re.IGNORECASE)


def code_page_of(path: Path, is_binary: bool) -> str | None:
    """The codec that the header names, if any. A newer binary file is always UTF-8."""
    from ezdxf.lldxf.tagger import ascii_tags_loader, binary_tags_loader

    try:
        with path.open(encoding="latin-1") as file:
            tags = binary_tags_loader(path.read_bytes()) if is_binary else ascii_tags_loader(file)
            values = (str(tag.value).strip() for tag in tags)
            header = dict(pairwise(takewhile("ENDSEC".__ne__, values)))
        page = _CODE_PAGE.fullmatch(header["$DWGCODEPAGE"].lower())
        if not page or (is_binary and header.get("$ACADVER", "") >= _FIRST_IN_UTF8):
            return None
        name = f"cp{page[1]}" if page[1] else "mac_roman" if page[0][:3] == "mac" else page[0]
        return codecs.lookup(name).name
    except Exception:  # It has no such header. If it is damaged, reading it will say where.
        return None


def text_of(path: Path, code_page: str | None) -> str:
    """Newer files are UTF-8, and so are many older ones that a script or an editor has saved."""
    if code_page is None:
        return read_text(path)
    try:
        return path.read_text("utf-8")
    except UnicodeDecodeError:
        # A long text is split across tags, at times in the middle of a character.
        return path.read_text(code_page, errors="replace")


def recoded(name: str, read_as: str, code_page: str) -> str:
    """A name that ezdxf read in one code page, in the right one."""
    return name.encode(read_as, "surrogateescape").decode(code_page, "replace")


def unescaped(name: str) -> str:
    r"""With \U+041E and \M+182A0 as their characters."""
    from ezdxf.lldxf.encoding import decode_mif_to_unicode

    name = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), name)
    # A character beyond U+FFFF may come as two halves.
    name = name.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return decode_mif_to_unicode(name)
