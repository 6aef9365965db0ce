"""The comments that came before each item in its thread."""

from collections import deque

import pyarrow as pa
import pyarrow.compute as pc

from icefire.corpus import rows_of, with_columns

MOST_PRECEDING = 10  # all of them would grow with the square of a thread's length


def with_preceding(items: pa.Table, everything: pa.Table) -> pa.Table:
    """Fill `preceding` for dated comments, from `everything` that was collected."""
    in_thread = pc.is_in(everything["thread"], items["thread"], skip_nulls=True)
    dated = everything.select(["id", "thread", "created", "text"]).filter(
        pc.and_(in_thread, everything["created"].is_valid())
    )
    # Within one minute, a site's running numbers give the order.
    dated = dated.append_column("digits", pc.binary_length(dated["id"]))
    dated = dated.sort_by([(key, "ascending") for key in ("thread", "created", "digits", "id")])
    wanted = set(items["id"].to_pylist())
    found, current = {}, None
    recent: deque[str] = deque(maxlen=MOST_PRECEDING)
    for item, thread, text in rows_of(dated, "id", "thread", "text"):
        if thread != current:
            current = thread
            recent.clear()
        if item in wanted:
            found[item] = list(recent)
        recent.append(text)
    preceding = [given or found.get(item, []) for item, given in rows_of(items, "id", "preceding")]
    return with_columns(items, preceding=preceding)
