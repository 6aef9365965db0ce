"""Phone numbers, ids, accounts, plates and addresses, told apart from prices, dates and scores."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property

import phonenumbers
from stdnum import get_cc_module, luhn
from stdnum.iso7064 import mod_97_10

from icefire.languages import Language
from icefire.privacy.patterns import Match, Pattern
from icefire.privacy.spelling import any_of, strip_accents

# A number stands alone: it is no part of a longer number, a decimal or a code such as AB-5551234.
_START = r"(?<![\w+#])(?<!\d[.,/:-])"
_END = r"(?!\w|[.,:-]\d)"
_EXTENSION = r"(?: ?(?:x|ext\.? ?)\d{1,5})?"
_ANY_PHONE = r"(?:\(\d{1,5}\) ?)?\d(?:(?: ?[/-] ?|[ .])?\d){5,13}"
_INTERNATIONAL = r"(?:\(?\+ ?|00)[1-9]\d{0,2}\)?[ ./-]?(?:\(\d{1,4}\) ?)?\d(?:[ ./-]?\d){4,12}"
_TRUNK_PHONE = r"\(?0[1-9]\d{0,3}\)?(?: ?[/-] ?|[ .])?\d(?:[ ./-]?\d){5,8}"
_AMERICAN_PHONE = r"(?:1[ .-])?(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4}"
_BIRTH_DATE_ID = r"[0-7]\d[01]\d{3}-\d{4}"
_CARD = r"\d{12,19}|\d{4}(?:[ -]\d{4}){3}(?:[ -]\d{3})?|\d{4}[ -]\d{6}[ -]\d{4,5}"
_IBAN = (
    r"[a-z]{2}\d\d(?:[a-z\d]{11,30}|(?:[ -][a-z\d]{4}){2}(?:[ -]\d[a-z\d]{3}){0,5}(?:[ -]\d{1,3})?)"
)

_PARTS = {
    "{word}": "[a-zþæ]+",
    "{Word}": "(?-i:[A-ZÞÆ])[a-zþæ]+",
    "{house}": r"[1-9]\d{0,2}[a-h]?",
}

_YEAR, _DAY = r"(?:1[5-9]|20)\d\d", r"[0-3]?\d"
_DATE = re.compile(
    rf"(?:{_DAY}[./-] ?{_DAY}[./-] ?(?:{_YEAR}|\d\d)|{_YEAR}[./-]{_DAY}[./-]{_DAY}"
    rf"|{_DAY} {_DAY} {_YEAR}|{_YEAR} ?[ /-] ?{_YEAR}|{_YEAR}[/-]\d\d"
    r"|[0-2]?\d\.[0-5]\d ?- ?[0-2]?\d\.[0-5]\d)(?: .*)?"
)
_ROUND = re.compile(r"[1-9]\d{0,2}(?:[., ]\d{3})+|[1-9]\d*000|[1-9]\d*0 ?- ?\d+0|\d+\.\d\d?")
_UNITS = (
    *("eur", "euro*", "usd", "dollar*", "gbp", "chf", "isk", "dkk", "kr", "km", "kg", "m", "m2"),
    *("mw", "kwh", "mb", "gb", "bytes", "min", "million*"),
)
_CUES = {
    "phone": ("tel", "phone", "mob", "mobile", "gsm", "fax", "sms", "whatsapp", "viber"),
    "card": ("visa", "mastercard", "card", "cc"),
    "iban": ("iban",),
}
_REFERENCE = re.compile(r"(?i)(?:\b(?:isbn|issn|doi|id)\W{0,3}|[a-z\d][=_/-])$")
_CUE_REACH = 32


class Numbers:
    """The patterns for one language's numbers."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self._cues = {
            kind: re.compile(rf"(?i)\b{any_of([*_CUES.get(kind, ()), *words])}(?![^\W\d])\D*$")
            for kind, words in (_CUES | dict(language.cues)).items()
        }

    def patterns(self) -> list[Pattern]:
        shapes = {kind: _expand(options) for kind, options in self.language.shapes.items()}
        rules: list[tuple[str, str | None, Callable[[Match], float]]] = [
            ("iban", _IBAN, self._weigh_iban),
            ("card", _CARD, self._weigh_card),
            ("national_id", _BIRTH_DATE_ID, lambda match: 0.9 * (not self._is_quantity(match))),
            ("national_id", shapes.get("national_id"), self._weigh_id),
            ("national_id", r"[a-z]?\d(?:[ -]?\d){6,12}[a-z]?", self._only_after("national_id")),
            ("account", shapes.get("account"), lambda match: 0.9),
            ("account", r"\d(?:[ -]?\d){7,15}", self._only_after("account")),
            ("phone", _INTERNATIONAL + _EXTENSION, self._weigh_international),
            ("phone", f"(?:{_TRUNK_PHONE}|{_AMERICAN_PHONE}){_EXTENSION}", self._weigh_dialled),
            ("phone", shapes.get("phone"), self._weigh_local),
            ("phone", _ANY_PHONE + _EXTENSION, self._weigh_cued_phone),
            ("plate", shapes.get("plate"), lambda match: 0.8 * (not self._has_unit(match))),
            ("plate", r"[a-z]{1,3}[ -]?[a-z]?\d[\d -]{1,4}\d?(?-i:[A-Z]{0,3})", self._weigh_plate),
            ("address", shapes.get("address"), lambda match: 0.8 * (not self._has_unit(match))),
        ]
        return [
            Pattern(kind, f"(?:{shape})", f"{_START}(?:{shape}){_END}", weigh)
            for kind, shape, weigh in rules
            if shape
        ]

    @cached_property
    def _units(self) -> tuple[re.Pattern[str], re.Pattern[str]]:
        unit = any_of([*_UNITS, *self.language.units])
        before = re.compile(r"(?i)(?:[$€£]|\b(?:kr|isk|dkk|eur|usd|kn)\.?) ?$")
        return before, re.compile(rf"(?i)\.? ?(?:[$€£%°]|[,.]-|{unit}\b)")

    def _has_unit(self, match: Match) -> bool:
        before, after = self._units
        return bool(_ends_with(match, before, 6) or after.match(match.string, match.end()))

    def _is_quantity(self, match: Match) -> bool:
        return bool(_DATE.fullmatch(match[0]) or _ROUND.fullmatch(match[0])) or self._has_unit(
            match
        )

    def _is_cued(self, match: Match, kind: str) -> bool:
        return kind in self._cues and _ends_with(match, self._cues[kind], _CUE_REACH)

    def _only_after(self, kind: str) -> Callable[[Match], float]:
        return lambda match: float(self._is_cued(match, kind) and not self._is_quantity(match))

    def _weigh_iban(self, match: Match) -> float:
        compact = re.sub("[ -]", "", match[0]).upper()
        if len(compact) < 15 or not compact.isascii():
            return 0.0
        if mod_97_10.is_valid(compact[4:] + compact[:4]) or self._is_cued(match, "iban"):
            return 1.0
        return 0.7 * compact[8:].isdigit()  # with a slip in it, it still identifies its owner

    def _weigh_card(self, match: Match) -> float:
        digits = _digits(match)
        if self._is_quantity(match) or _ends_with(match, _REFERENCE, 8):
            return 0.0
        if self._is_cued(match, "card"):
            return 1.0
        is_years = re.fullmatch(f"(?:{_YEAR})+", digits)
        return 0.9 * (luhn.is_valid(digits) and not is_years)

    def _weigh_id(self, match: Match) -> float:
        if self._is_quantity(match) or _ends_with(match, _REFERENCE, 8):
            return 0.0
        if not self.language.id_check:
            return 0.9
        return 0.9 * bool(get_cc_module(*self.language.id_check.split(".")).is_valid(match[0]))

    def _weigh_international(self, match: Match) -> float:
        is_amount = re.fullmatch(r"\+ ?\d{1,3}(?:[. ]\d{3})*[. ]000|\+ ?\d+\.\d+", match[0])
        return float(len(_digits(match)) >= 8 and not is_amount and not self._has_unit(match))

    def _weigh_dialled(self, match: Match) -> float:
        """With a trunk prefix or an area code, a number of any country is plainly a phone's."""
        refused = len(_digits(match)) < 9 or _ends_with(match, _REFERENCE, 8)
        return 0.0 if refused or self._is_quantity(match) else 0.9

    def _weigh_local(self, match: Match) -> float:
        if self._is_quantity(match) or _ends_with(match, _REFERENCE, 8):
            return 0.0
        regions = self.language.phone_regions
        numbers = (phonenumbers.parse(_digits(match), region) for region in regions)
        return 0.7 * any(map(phonenumbers.is_valid_number, numbers))

    def _weigh_cued_phone(self, match: Match) -> float:
        labelled = _PHONE_LABEL.match(match.string, match.end())
        if len(_digits(match)) < 7 or not (labelled or self._is_cued(match, "phone")):
            return 0.0
        is_price = re.fullmatch(r"[1-9]\d{0,2}(?:\.\d{3})+|[1-9][\d ]*000 ?000", match[0])
        return float(not (is_price or _DATE.fullmatch(match[0]) or self._has_unit(match)))

    def _weigh_plate(self, match: Match) -> float:
        is_year = re.search(rf"\b{_YEAR}\b", match[0])
        return 0.0 if is_year else 0.8 * self._only_after("plate")(match)


_PHONE_LABEL = re.compile(r"(?i)[ -]\(?(?:office|mobile|fax|home|cell)\b")


def _expand(shapes: Sequence[str]) -> str:
    shape = strip_accents("|".join(shapes))
    for name, part in _PARTS.items():
        shape = shape.replace(name, part)
    return shape


def _digits(match: Match) -> str:
    return re.sub("[^0-9]", "", match[0])


def _ends_with(match: Match, pattern: re.Pattern[str], reach: int) -> bool:
    """Whether the text just before a match ends in a pattern."""
    return bool(pattern.search(match.string, max(0, match.start() - reach), match.start()))
