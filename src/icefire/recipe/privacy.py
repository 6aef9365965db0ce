"""What is masked, and how."""

from icefire.recipe.base import Settings


class Privacy(Settings):
    keep: list[str] = []
    """Public figures whose names stay, in any inflected form."""
    always: list[str] = []
    """Words that are always masked."""
    never: list[str] = []
    """Words that are never masked."""
