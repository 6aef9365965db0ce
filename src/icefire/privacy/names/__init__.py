"""Person-name taggers: a lexicon per language and one small network, run in NumPy."""

from icefire.privacy.names.tagger import LANGUAGES, Name, Tagger, measured

__all__ = ["LANGUAGES", "Name", "Tagger", "measured"]
