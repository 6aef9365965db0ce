"""What is masked, and how."""

from icefire.recipe.base import Settings

SHIPPED_MODEL = "shipped"
NO_MODEL = "none"


class Privacy(Settings):
    model: str = SHIPPED_MODEL
    """What finds names: `shipped`, the Hub name or folder of a token-classification model, or
    `none` for patterns and known names alone."""
    keep: list[str] = []
    """Public figures whose names stay, in any inflected form."""
    always: list[str] = []
    """Words that are always masked, in any inflected form."""
    never: list[str] = []
    """Words that are never masked, in the forms listed."""
