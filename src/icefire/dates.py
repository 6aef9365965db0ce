"""Dates as sources write them, turned into ISO 8601 and cut to the precision that they give.

The month names are dateparser's. Its parser is not used: it fills gaps from today's date, cannot
say where in a signature the date is, and takes longer on one date than we may spend on a comment.
"""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from importlib.machinery import PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from typing import Literal, NamedTuple

Order = Literal["day-first", "month-first"]

MONTHS = "january february march april may june july august september october november december"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(:\d\d(?:\.\d+)?)? ?(?:Z|[+-]\d\d:?(?:\d\d)?)?)?")
TIMESTAMP = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")

_NAME = r"(?P<name>[^\W\d_]{3,14})\.?"
_DAY = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th|er|º)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_SHORT_YEAR = r"(?P<year>(?:19|20)?\d\d)"
NUMBERS = re.compile(rf"(?<![\d./-])(\d\d?)([./-]) ?(\d\d?)\2 ?{_SHORT_YEAR}(?![\d:])")
FORMS = [
    re.compile(rf"(?<!\d){form}(?!\d)")
    for form in (
        rf"{_YEAR}[./年년-] ?(?P<month>\d\d?)[./月월-] ?(?P<day>\d\d?)",
        rf"{_DAY}[ /-]?(?:of |de )?{_NAME}[ ,/-]+(?:del? )?{_YEAR}",
        rf"\b{_NAME}[ -]{_DAY}[ ,-]+{_YEAR}",
        rf"{_YEAR}\.?[ -](?:m\. )?{_NAME}[ -]{_DAY}",
        rf"{_DAY}[ -]{_NAME}[ -]['’]?{_SHORT_YEAR}(?![:.]\d)",
        rf"\b{_NAME}[ ,]+{_YEAR}",
    )
]
_CLOCK = r"(\d\d?)(?:[:.h]| h )(\d\d)(?:[:.](\d\d))?(?!\d)(?: ?([ap])\.?m\b\.?)?"
CLOCK_AFTER = re.compile(rf"[^\d\n]{{1,12}}{_CLOCK}", re.IGNORECASE)
CLOCK_BEFORE = re.compile(rf"(?<!\d){_CLOCK}[^\d\n]{{1,16}}$", re.IGNORECASE)


class Found(NamedTuple):
    iso: str
    start: int
    end: int


def read_date(text: str, language: str = "en", order: Order | None = None) -> str | None:
    """A date, timestamp or phrase with a date in it. "Two days ago" has no fixed meaning: None."""
    text = text.strip()
    if iso := ISO.fullmatch(text):
        precision = "seconds" if iso[1] else "minutes"
        try:
            written = datetime.fromisoformat(text).isoformat(timespec=precision)
        except ValueError:
            return None
        return written if len(text) > 10 else text
    if seconds := TIMESTAMP.fullmatch(text):
        return datetime.fromtimestamp(int(seconds[1]), UTC).isoformat()
    if re.fullmatch(rf"{_YEAR}(-(0[1-9]|1[0-2]))?", text):
        return text
    found = find_date(" ".join(text.split()), language, order)
    return found.iso if found else None


def find_date(text: str, language: str = "en", order: Order | None = None) -> Found | None:
    """The date in a line such as a signature, with its time of day.

    Where day and month could be either way round, `order` decides, then the language. English has
    both orders, so only the year is given.
    """
    if match := NUMBERS.search(text):
        order = _order_shown(match) or order or (None if language == "en" else "day-first")
        first, second = int(match[1]), int(match[3])
        if order is None and first != second:
            return _found(match)
        return _found(match, *((first, second) if order == "month-first" else (second, first)))
    for form in FORMS:
        for match in form.finditer(text):
            parts = match.groupdict()
            month = parts.get("month") or month_names(language).get(parts["name"].casefold())
            if month:
                return _found(match, int(month), *([int(parts["day"])] if "day" in parts else []))
    return None


def orders_shown(texts: Iterable[str]) -> set[Order]:
    """The orders that some of these dates rule in: both if all the dates could be either."""
    matches = [match for text in texts if (match := NUMBERS.search(text))]
    shown = {order for match in matches if (order := _order_shown(match))}
    if shown or all(int(match[1]) == int(match[3]) for match in matches):
        return shown
    return {"day-first", "month-first"}


@cache
def month_names(language: str) -> dict[str, int]:
    return _names(MONTHS, language)


@cache
def weekday_names(language: str) -> set[str]:
    return set(_names(WEEKDAYS, language))


def _names(english: str, language: str) -> dict[str, int]:
    """Each way to write these in a language, and in English, which many sites fall back on."""
    names: dict[str, int] = {}
    for code in ("en", language):
        if spec := PathFinder.find_spec(code, _name_folders()):
            module = module_from_spec(spec)
            SourceFileLoader(code, str(spec.origin)).exec_module(module)
            for number, key in enumerate(english.split(), 1):
                names |= dict.fromkeys(map(str.casefold, module.info[key]), number)
    return names


def _name_folders() -> list[str]:
    """Found without importing dateparser, which takes as long as reading fifty pages."""
    package = find_spec("dateparser")
    folders = package.submodule_search_locations if package else None
    return [f"{folder}/data/date_translation_data" for folder in folders or ()]


def _order_shown(numbers: re.Match[str]) -> Order | None:
    if int(numbers[3]) > 12:
        return "month-first"
    # No country writes the month first with full stops.
    return "day-first" if int(numbers[1]) > 12 or numbers[2] == "." else None


def _found(date: re.Match[str], *month_and_day: int) -> Found | None:
    year = int(date["year"])
    parts = [year if year > 99 else year + (2000 if year < 70 else 1900), *month_and_day]
    start, end = date.span()
    clock = CLOCK_AFTER.match(date.string, end) or CLOCK_BEFORE.search(date.string, 0, start)
    if clock:
        start, end = min(start, clock.start()), max(end, clock.end())
    if clock and len(parts) == 3:
        hour, half = int(clock[1]), (clock[4] or "").lower()
        parts += [hour % 12 + 12 * (half == "p") if half else hour, int(clock[2])]
        parts += [int(clock[3])] if clock[3] else []
    year, month, day, hour, minute, second = *parts, *(1, 1, 1, 0, 0, 0)[len(parts) :]
    try:
        moment = datetime(year, month, day, hour, minute, second)
    except ValueError:
        return None
    return Found(moment.isoformat()[: 1 + 3 * len(parts)], start, end)
