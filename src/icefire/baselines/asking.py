"""A language model as annotator. Its votes in the store are also the cache of its replies."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from icefire.baselines.endpoint import Endpoint
from icefire.baselines.examples import Verdict
from icefire.baselines.model import Majority, check_pretrained
from icefire.baselines.prompt import prompt, read_reply
from icefire.baselines.reading import Built
from icefire.baselines.scores import Tally, headline
from icefire.baselines.votes import Shown, vote, voter
from icefire.edits import to_edited
from icefire.errors import IcefireError
from icefire.recipe import Recipe
from icefire.records import content_id
from icefire.store import Store
from icefire.terminal import progress

Chat = Callable[[str], str | None]  # from a prompt to the reply, or None if it was refused
MOST_FIRST_REFUSALS = 10


class Asked(NamedTuple):
    counts: Counter[str]
    verdicts: dict[str, Verdict]  # by released id


def open_chat(model: str, endpoint: str | None, max_tokens: int) -> Chat:
    if endpoint:
        return Endpoint(endpoint, model, max_tokens)
    check_pretrained(model)
    from icefire.baselines.neural.chat import LocalChat

    return LocalChat(model, max_tokens)


def ask(
    chat: Chat,
    model: str,
    store: Store,
    recipe: Recipe,
    task: str,
    items: Sequence[Shown],
    max_tokens: int,
) -> Asked:
    """Each answer is stored as it comes. An item is asked again only if its prompt has changed."""
    settings, mine = recipe.tasks[task], {"task": task, "annotator": voter(model)}
    stored = {answer.item: answer for answer in store.answers(**mine)}
    counts = Counter(dict.fromkeys(("asked", "cached", "unparseable", "refused"), 0))
    verdicts = {}
    for item in progress(items, "Asking"):
        question = prompt(settings, recipe.language, item.text)
        place = f"icefire ask, prompt {content_id(question, str(max_tokens))}"
        answer = stored.get(item.raw_id)
        if answer and answer.place == place:
            counts["cached"] += 1
        elif (reply := chat(question)) is None:
            counts["refused"] += 1
            if counts["refused"] == counts.total() == min(MOST_FIRST_REFUSALS, len(items)):
                raise IcefireError("Every text so far was refused. Check --model and --max-tokens.")
            continue
        else:
            counts["asked"] += 1
            answer = vote(item, task, model, read_reply(settings, item.text, reply), place)
            with store.transaction():  # `add` would keep the old place of an unchanged answer
                store.db.execute(
                    "DELETE FROM answers WHERE (item, task, annotator) = (?, ?, ?)", answer[:3]
                )
                store.add([answer])
        if answer.skipped:
            counts["unparseable"] += 1
        else:
            verdicts[item.id] = Verdict(answer.labels, tuple(to_edited(answer.spans, item.edits)))
    return Asked(counts, verdicts)


def against_gold(built: Built, task: str, verdicts: Mapping[str, Verdict]) -> dict[str, Any]:
    """The scores of the readable answers, where the dataset has a label to compare with."""
    if task not in built.manifest.configs or not built.manifest.release.text:
        return {}
    examples = built.examples(task)
    test = examples.where([i.id in verdicts and not i.model_order for i in examples.items])
    if not test:
        return {}
    head = test.head
    said = [verdicts[item.id] for item in test.items]
    if head.kind == "span" and not head.tagged:
        said = [
            Verdict(spans=tuple(s._replace(kind=head.labels[0]) for s in v.spans)) for v in said
        ]
    tally = Tally.of(test, said)
    majority = Tally.of(test, Majority.train([examples], 0).predict(head.task, test.texts))
    scores = {"score": tally.score, "metric": headline(head), "majority": majority.score}
    return scores | {"scored": len(test), **tally.metrics()}
