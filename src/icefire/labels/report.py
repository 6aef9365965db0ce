"""Agreement and decisions in words and tables: for the terminal, a card or a paper."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from icefire.labels.agreement import Agreement
from icefire.labels.coefficients import Interval
from icefire.labels.decide import STATUSES, Decisions

COEFFICIENTS = {
    "alpha": "Alpha",
    "fleiss_kappa": "Fleiss' kappa",
    "raw_agreement": "Raw agreement",
    "span_f1": "Span F1",
}
KIND_HAS = {
    "single": ("alpha", "fleiss_kappa", "raw_agreement"),
    "multi": ("alpha", "raw_agreement"),
    "label": ("alpha", "raw_agreement"),
    "span": ("alpha", "span_f1"),
}
LEGEND = (
    "Overlap counts the items with two or more annotators, and Differ those of them whose answers "
    "differ. For one label, Items counts those of the overlap where anyone chose it. Alpha is "
    "Krippendorff's. Brackets hold 95% intervals from resampling items."
)
LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


def figure(value: float | None, interval: Interval = None) -> str:
    if value is None:
        return "undefined"
    return f"{value:z.2f}" + (f" [{interval[0]:z.2f}, {interval[1]:z.2f}]" if interval else "")


def _parts(measured: Mapping[str, Agreement], every_label: bool) -> Iterator[tuple[str, Agreement]]:
    for name, task in measured.items():
        yield name + f" ({task.scale})" * (task.scale != "nominal"), task
        if task.kind == "multi" or (every_label and (task.kind == "span" or len(task.labels) > 2)):
            used = {label: part for label, part in task.labels.items() if part.items}
            yield from ((f"{name}: {label}", part) for label, part in used.items())
        groups = {group: part for group, part in task.groups.items() if part.items}
        yield from ((f"{name}, group {group}", part) for group, part in groups.items())


def summary(measured: Mapping[str, Agreement], every_label: bool = False) -> Table:
    """A row for each task, label of a multi-choice task, and group."""
    parts = list(_parts(measured, every_label))
    shown = [key for key in COEFFICIENTS if any(key in KIND_HAS[part.kind] for _, part in parts)]
    rows = [
        [
            name,
            *(f"{count:,}" for count in (part.items, part.overlap, part.disagreements)),
            *(
                figure(getattr(part, key), getattr(part, f"{key}_interval"))
                if key in KIND_HAS[part.kind]
                else ""
                for key in shown
            ),
            part.verdict,
        ]
        for name, part in parts
    ]
    header = ["Task", "Items", "Overlap", "Differ", *map(COEFFICIENTS.__getitem__, shown)]
    return Table("Agreement", [*header, "Verdict"], rows)


def details(measured: Mapping[str, Agreement], longest: int) -> list[Table]:
    """Pairs, annotators and confused labels, with at most `longest` rows a task in each."""
    pairs, annotators, confusions = [], [], []
    for name, task in measured.items():
        for pair in task.pairs[:longest]:
            kappa = figure(pair.cohen_kappa, pair.cohen_kappa_interval)
            counts = f"{pair.overlap:,}", f"{pair.disagreements:,}"
            pairs.append([name, " and ".join(pair.annotators), *counts, kappa])
        for person in task.annotators[:longest]:
            usual = sorted(person.habits.items(), key=lambda habit: -habit[1])[:3]
            habits = ", ".join(f"{label} {share:.0%}" for label, share in usual)
            counts = f"{person.answers:,}", f"{person.overlap:,}"
            annotators.append([name, person.name, *counts, figure(person.agreement), habits])
        for confusion in task.confusions[:longest]:
            confusions.append([name, " and ".join(confusion.labels), f"{confusion.items:,}"])
    about_each = ["Task", "Annotator", "Answers", "Overlap", "With the rest", "Commonest labels"]
    tables = [
        Table("Pairs", ["Task", "Annotators", "Overlap", "Differ", "Cohen's kappa"], pairs),
        Table("Annotators", about_each, annotators),
        Table("Confused labels", ["Task", "Labels", "Items"], confusions),
    ]
    return [table for table in tables if table.rows]


def _cells(row: Iterable[str]) -> Iterator[str]:
    return (" ".join(cell.split()) for cell in row)


def plain(table: Table) -> str:
    """Never cut or wrapped to fit, since half an interval would mislead."""
    rows = [list(_cells(row)) for row in (table.header, *table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def markdown(table: Table) -> str:
    def line(row: Iterable[str]) -> str:
        # Brackets around figures stay as they are, since no link can follow them.
        cells = (re.sub(r"[\\`*|<>&$~(:]|(?<!\w)_|_(?!\w)", _inert, cell) for cell in _cells(row))
        return f"| {' | '.join(cells)} |"

    return "\n".join([line(table.header), "|---" * len(table.header) + "|", *map(line, table.rows)])


def _inert(match: re.Match[str]) -> str:
    harmless = " " in (match.string[match.start() - 1], match.string[match.end() :][:1])
    return match[0] if match[0] in "(:" and harmless else f"\\{match[0]}"


def latex(table: Table) -> str:
    """It needs the booktabs package."""

    def line(row: Iterable[str]) -> str:
        escaped = (
            re.sub(r"[\\~^<>|\[\]&%$#_{}]", lambda m: LATEX.get(m[0], f"\\{m[0]}"), cell)
            for cell in _cells(row)
        )
        return " & ".join(escaped) + r" \\"

    opening = rf"\begin{{tabular}}{{{'l' * len(table.header)}}}"
    body = [r"\toprule", line(table.header), r"\midrule", *map(line, table.rows), r"\bottomrule"]
    return "\n".join([opening, *body, r"\end{tabular}"])


def account(task: str, decisions: Decisions) -> Iterator[str]:
    """What each step of a cascade decided."""
    statuses = Counter(decisions.table["status"].to_pylist())
    counts = (f"{statuses[key]:,} {key.replace('_', ' ')}" for key in STATUSES if statuses[key])
    yield f"{task}: {', '.join(counts) or 'no answers'}"
    yield from (f"  {step.items:>7,}  {step.name}: {step.description}" for step in decisions.steps)
    if decisions.differs_from_majority:
        yield f"  {decisions.differs_from_majority:>7,}  would differ under plain majority."
    if statuses["unresolved"]:
        yield "  A further rule, such as model, can settle what is unresolved."


def agreement_markdown(measured: Mapping[str, Agreement]) -> str:
    """The card's table and its legend. It names no annotator."""
    return f"{markdown(summary(measured))}\n\n{LEGEND}"
