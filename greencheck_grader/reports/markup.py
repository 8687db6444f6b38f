"""HTML in which a plain string is always text. A template engine would add 30 ms to every grade."""

import base64
import hashlib
import html
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from pathlib import Path

from greencheck_grader.text import printable

_DIFF_CLASSES = {"+": "added", "-": "removed", "@": "hunk"}


class Html(str):
    """Markup of our own."""


Content = str | float | None | Iterable["Content"]


def _markup(content: Content) -> str:
    if isinstance(content, Html):
        return content
    if isinstance(content, str | int | float):
        return html.escape(printable(str(content)))
    return "".join(map(_markup, content or ()))


def tag(element: str, *content: Content, **attributes: str | float | None) -> Html:
    """`class_` and `aria_label` become `class` and `aria-label`. An attribute that is None is left out."""
    pairs = ((key.rstrip("_").replace("_", "-"), value) for key, value in attributes.items())
    opening = "".join(f' {key}="{_markup(value)}"' for key, value in pairs if value is not None)
    return Html(f"<{element}{opening}>" + ("" if element == "input" else f"{_markup(content)}</{element}>"))


def diff_block(diff: str) -> Html:
    def kind(line: str) -> str | None:
        return "file" if line.startswith(("+++ ", "--- ", "diff ", "index ")) else _DIFF_CLASSES.get(line[:1])

    runs = groupby(diff.splitlines(), kind)
    return tag("pre", (tag("span", "\n".join(lines), class_=name) for name, lines in runs), class_="diff")


@cache
def _asset(name: str) -> Html:
    return Html(Path(__file__).with_name("assets").joinpath(name).read_text(encoding="utf-8"))


def page(title: str, body: Content, *assets: str) -> str:
    """A page that loads nothing, and runs no script but those among its `assets`."""
    styles = [_asset(name) for name in ("page.css", *assets) if name.endswith(".css")]
    scripts = [_asset(name) for name in assets if name.endswith(".js")]
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    allowed = " ".join(f"'sha256-{digest}'" for digest in digests) or "'none'"
    policy = f"default-src 'none'; style-src 'unsafe-inline'; script-src {allowed}"
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"{tag('title', title)}\n{tag('style', styles)}\n"
        f"{tag('body', tag('main', body), (tag('script', script) for script in scripts))}\n</html>\n"
    )
