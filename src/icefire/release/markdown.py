"""Templates in which every value stays text, unless it is marked `safe`."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

SPECIAL = re.compile(r"[\\`*\[\]<>|#~&$]|(?<![^\W_])_|_(?![^\W_])")


def escape(value: object) -> Markup:
    if isinstance(value, Markup):
        return value
    text = f"{value:,}" if isinstance(value, int) else re.sub(r"\s+", " ", str(value))
    return Markup(SPECIAL.sub(r"\\\g<0>", text))


def render(template: str, **values: Any) -> str:
    text = _environment(markdown=template.endswith(".md")).get_template(template).render(values)
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


def _estimate(value: float | None, interval: list[float] | None = None) -> str:
    if value is None:
        return "undefined"
    return f"{value:.2f}" + (f" ({interval[0]:.2f} to {interval[1]:.2f})" if interval else "")


def _percent(part: int, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else "–"


@cache
def _environment(markdown: bool) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        finalize=escape if markdown else None,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"estimate": _estimate, "percent": _percent}
    return environment
