"""The transformers that `icefire baseline` can fine-tune by name."""

from typing import Literal

from pydantic import Field

from icefire.recipe.base import Settings


class FineTuning(Settings):
    model: str
    """The encoder's Hub name or folder."""
    epochs: int = Field(5, ge=1)
    """The most passes over the training items."""
    learning_rate: float = Field(2e-5, gt=0, le=1)
    """AdamW's highest rate."""
    batch_size: int = Field(16, ge=1)
    """The items in one step."""
    weight_decay: float = Field(0.01, ge=0)
    """AdamW's decay of the weight matrices."""
    schedule: Literal["linear", "cosine"] = "linear"
    """How the rate falls to zero."""
    warmup: float = Field(0.1, ge=0, lt=1)
    """The share of the steps in which the rate first rises."""
    dropout: float = Field(0.1, ge=0, lt=1)
    """Dropout between the encoder and its heads."""
    label_smoothing: float = Field(0, ge=0, lt=1)
    """The probability that is spread over all labels."""
    class_weights: bool = True
    """Weigh each label inversely to its frequency."""
    check_every: int | None = Field(None, ge=1)
    """The steps between scorings on validation items. By default, an epoch."""
    patience: int = Field(2, ge=1)
    """Stop after this many scorings without a gain. The best one's weights are kept."""
    max_tokens: int = Field(256, ge=8)
    """A longer text is cut to be classified, and tagged in windows of this size."""
    most_items: int | None = Field(None, ge=1)
    """Train each head on a random subset of this size, for a trial on a CPU."""
    bf16: bool | None = None
    """Compute in bfloat16. By default, on a GPU that has it."""
