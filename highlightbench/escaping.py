"""Other people's text, made to stay text in Markdown."""

import re

_SPECIAL = r"\\`*_\[\]<>|&~$#"


def markdown_text(text: str, keep_links: bool = False) -> str:
    """The text, escaped. With `keep_links`, a renderer may still turn a bare address into a link."""
    return re.sub(f"[{_SPECIAL}{'' if keep_links else '@:'}]", r"\\\g<0>", text)


def markdown_line(text: str, keep_links: bool = False) -> str:
    """The same on one line, as a table's cell or a list's item needs it."""
    return markdown_text(" ".join(text.split()), keep_links)
