"""Personal links. Whoever has one answers under its annotator's name."""

import secrets

from icefire.errors import IcefireError
from icefire.recipe.rules import ADJUDICATOR
from icefire.store import Store

FIRST_ANNOTATOR = "annotator1"  # not a word, since annotators' names are masked in comments
LONGEST_NAME = 60


def new_token() -> str:
    return secrets.token_hex(16)


def links(store: Store) -> dict[str, str]:
    """Each annotator's token, the oldest first."""
    return dict(store.db.execute("SELECT annotator, token FROM links ORDER BY rowid"))


def invite(store: Store, annotator: str) -> str:
    """An annotator keeps their token until it is revoked."""
    is_plain = annotator.isprintable() and annotator == annotator.strip()
    if not is_plain or not 0 < len(annotator) <= LONGEST_NAME or annotator == ADJUDICATOR:
        raise IcefireError(
            f"An annotator's name is 1 to {LONGEST_NAME} characters with no space at either end, "
            f'and not "{ADJUDICATOR}". Choose another.'
        )
    store.db.execute("INSERT OR IGNORE INTO links VALUES (?, ?)", (annotator, new_token()))
    return links(store)[annotator]


def revoke(store: Store, annotator: str) -> None:
    if not store.db.execute("DELETE FROM links WHERE annotator = ?", (annotator,)).rowcount:
        raise IcefireError("Nobody of that name has a link. `icefire invite NAME` lists them.")


def owner(store: Store, token: str) -> str | None:
    found = store.db.execute("SELECT annotator FROM links WHERE token = ?", (token,)).fetchone()
    return str(found[0]) if found else None
