"""The model that a recipe chooses for finding names: shipped, from Hugging Face, or none."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from typing import Any

from icefire.errors import IcefireError
from icefire.privacy.names import LANGUAGES, Name, Tagger
from icefire.privacy.names.lexicon import Fact
from icefire.privacy.names.tokens import Kind, Tokens
from icefire.recipe.privacy import NO_MODEL, SHIPPED_MODEL, Privacy

_PERSON_LABELS = {"PER", "PERS", "PERSON", "PRS", "NAME", "GIVENNAME", "SURNAME"}


def check_settings(language: str, privacy: Privacy) -> None:
    """Refuse, before any work, settings under which names would not be found."""
    if privacy.model == SHIPPED_MODEL and language not in LANGUAGES:
        raise IcefireError(
            f'There is no name model for the language "{language}", only for '
            f"{', '.join(LANGUAGES)}. Name a Hugging Face token-classification model with --model, "
            f'or as `model` under [privacy] in a recipe. With the model "{NO_MODEL}", only '
            "patterns and known names are masked, and most other names stay."
        )
    is_external = privacy.model not in (SHIPPED_MODEL, NO_MODEL)
    if is_external and not (find_spec("transformers") and find_spec("torch")):
        raise IcefireError(
            f'The name model "{privacy.model}" needs torch and transformers. '
            'Run `pip install ".[transformers]"` in the icefire folder.'
        )


class NameModel:
    """Whichever model finds the names, the shipped one gives second opinions if there is one."""

    def __init__(self, language: str, privacy: Privacy) -> None:
        check_settings(language, privacy)
        self._choice = privacy.model
        self._tagger = Tagger.load(language) if language in LANGUAGES else None

    def find(self, texts: Sequence[str]) -> list[list[Name]]:
        if self._choice == NO_MODEL:
            return [[] for _ in texts]
        if self._tagger and self._choice == SHIPPED_MODEL:
            return self._tagger.find(texts)
        return [_names_in(text, _load_pipeline(self._choice)) for text in texts]

    def suspect(self, texts: Sequence[str], share: float) -> list[list[Name]]:
        """The names that reach a share of the usual threshold."""
        if not self._tagger:
            return [[] for _ in texts]
        return replace(self._tagger, threshold=self._tagger.threshold * share).find(texts)

    def common(self, words: Iterable[str]) -> set[str]:
        """Those that are ordinary words of the language: `Tagger.is_common` for many at once."""
        distinct = list(set(words))
        if not self._tagger or not distinct:
            return set()
        tokens = Tokens(distinct)
        facts = self._tagger.lexicon.look_up(tokens.hash(tokens.start, tokens.end))
        is_unusual = (facts[:, Fact.COMMON] == 0) & (tokens.kind != Kind.EDGE)
        return set(distinct) - {distinct[index] for index in tokens.text[is_unusual]}

    @property
    def knows_words(self) -> bool:
        return self._tagger is not None


@cache
def _load_pipeline(model: str) -> Any:
    import transformers

    try:
        pipeline = transformers.pipeline("token-classification", model=model)
    except (OSError, ValueError) as error:
        raise IcefireError(
            f'The name model "{model}" could not be loaded: {str(error).splitlines()[0]} '
            "Give the Hub name or the folder of a token-classification model."
        ) from None
    labels = list(pipeline.model.config.id2label.values())
    if not any(map(_is_person, labels)):
        raise IcefireError(
            f'The model "{model}" has no label for people, only {", ".join(labels[:9])}. '
            "Choose one with a label such as PER or PERSON."
        )
    # Without a true limit, the pipeline would not cut a long text into windows.
    positions = getattr(pipeline.model.config, "max_position_embeddings", 512) - 2
    pipeline.tokenizer.model_max_length = min(pipeline.tokenizer.model_max_length, positions)
    return pipeline


def _is_person(label: str) -> bool:
    return label.upper().rpartition("-")[2] in _PERSON_LABELS


def _names_in(text: str, pipeline: Any) -> list[Name]:
    """One text at a time: padding in a batch would let other texts sway the scores."""
    if not text.strip():
        return []
    overlap = pipeline.tokenizer.model_max_length // 8
    names = []
    for entity in pipeline(text, aggregation_strategy="simple", stride=overlap):
        if _is_person(entity["entity_group"]):
            start, end = entity["start"], entity["end"]
            start += text[start].isspace()
            # A model may mark only some pieces of a word.
            while start and text[start - 1].isalpha():
                start -= 1
            while end < len(text) and text[end].isalpha():
                end += 1
            names.append(Name(start, end, round(float(entity["score"]), 3)))
    return names
