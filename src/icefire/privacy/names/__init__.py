"""Person-name taggers: a lexicon per language and one small network, run in NumPy."""

from icefire.privacy.names.tagger import LANGUAGES, Measured, Name, Tagger

__all__ = ["LANGUAGES", "Measured", "Name", "Tagger"]
