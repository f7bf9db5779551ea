"""What a CSV needs to open rightly in a spreadsheet."""

from collections.abc import Iterable


def encoding_for(texts: Iterable[str]) -> str:
    """UTF-8. Excel needs a byte-order mark to know that, and ASCII reads everywhere without one."""
    return "utf-8" if all(map(str.isascii, texts)) else "utf-8-sig"
