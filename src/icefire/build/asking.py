"""Which items a task is about."""

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from icefire.corpus import Corpus
from icefire.recipe import Recipe


def askable(corpus: Corpus, recipe: Recipe, task: str) -> NDArray[np.bool_]:
    """The comments that people may be asked about in a task."""
    fits = _at_level(corpus, recipe, task) & ("human" in recipe.tasks[task].origins)
    if recipe.lexicon and recipe.lexicon.gold and recipe.lexicon.gold.task == task:
        drawn = corpus.answers["item"].filter(pc.equal(corpus.answers["task"], task))
        fits &= np.asarray(pc.is_in(corpus.comments["id"], drawn))
    return fits


def drop_misplaced(corpus: Corpus, recipe: Recipe) -> Corpus:
    for task in recipe.tasks if recipe.sentences else ():
        wrong = corpus.comments["id"].filter(~_at_level(corpus, recipe, task))
        answers = corpus.answers
        misplaced = pc.and_(pc.equal(answers["task"], task), pc.is_in(answers["item"], wrong))
        reason = "answers about a document in a task on sentences, or the reverse"
        corpus = corpus.drop_answers(misplaced, reason)
    return corpus


def _at_level(corpus: Corpus, recipe: Recipe, task: str) -> NDArray[np.bool_]:
    if not recipe.sentences:
        return np.ones(len(corpus.comments), bool)
    is_document = np.asarray(corpus.comments["extent"].is_null())
    return is_document if task in recipe.sentences.document_tasks else ~is_document
