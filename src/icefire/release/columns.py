"""What each released column means, for the card and the Croissant file."""

from collections import defaultdict

from icefire.release.manifest import Manifest

MEANINGS = {
    "id": "The item's id, the same in every config and version.",
    "text": "The text, with personal data replaced by placeholders such as `[PERSON_1]`. A number "
    "stands for the same person throughout one thread only.",
    "url": "The address of the comment.",
    "checksum": "The SHA-256 of its raw text, which spans refer to until it is hydrated.",
    "source": "The site or collection that the text comes from.",
    "thread": "A pseudonym of the post or document that it belongs to; null if that is unknown.",
    "parent": "The id of the comment that it answers, which may not itself be released.",
    "author": "A pseudonym of the name that it was signed with.",
    "created": "When it was written, in ISO 8601, as precisely as the source says.",
    "post_title": "The title of the post, masked like the text.",
    "post_text": "The text of the post, masked like the text.",
    "preceding": "Earlier comments in the thread, oldest first, masked like the text.",
    "fold": "The item's fold, from 0, for cross-validation.",
    "status": "For each task: `labelled`, `not_annotated`, `not_applicable` (its parent's label "
    "rules it out), `skipped` or `unresolved`.",
    "label": "The reconciled class number; a list of them in a multi-choice task.",
    "spans": "Stretches of `text`, in code points, end exclusive.",
    "tokens": "The words and signs of `text`; a placeholder is one token.",
    "tags": "A BIO tag for each token, as a class number. `data/<config>-<split>.conll` has both.",
    "document_id": "The `id` of a sentence's document; null for a document itself.",
    "paragraph": "The number of a sentence's paragraph in its document, from 0.",
    "start": "Where a sentence starts in its document's `text`, in code points.",
    "end": "Where it ends, exclusive.",
    "votes": "How many annotators chose each label.",
    "soft_label": "A probability for each label, in class order.",
    "annotators": "How many annotators answered.",
    "decided_by": "The rule that decided the label.",
    "task": "The task that was answered.",
    "annotator": "The annotator's pseudonym.",
    "labels": "The labels that the annotator chose.",
    "context": "What the annotator had open (`post`, `preceding`), and whether they were shown a "
    "`suggestion`, got the item in `model_order` or took its labels `one_at_a_time`.",
    "skipped": "Whether the annotator passed on the item.",
    "flagged": "Whether the annotator flagged the item.",
    "origin": "Who answered: `human`, `model` or `lexicon`.",
}
TASK_COLUMN = "The task's label or spans; null where `status` is not `labelled`."


def meaning(manifest: Manifest, config: str, column: str) -> str:
    return TASK_COLUMN if config == "default" and column in manifest.tasks else MEANINGS[column]


def column_rows(manifest: Manifest) -> list[tuple[str, str, str]]:
    """Each kind of column once: its name, the kinds of config that have it, and its meaning."""
    homes: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for name, config in manifest.configs.items():
        for feature in config.features:
            told = meaning(manifest, name, feature["name"])
            column = "one per task" if told == TASK_COLUMN else f"`{feature['name']}`"
            homes[column, told]["tasks" if name in manifest.tasks else name] = None
    return [(column, ", ".join(configs), told) for (column, told), configs in homes.items()]
