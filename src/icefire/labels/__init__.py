"""From votes to labels: rules, the annotator model and agreement."""

from icefire.labels.agreement import Agreement, measure
from icefire.labels.decide import Decisions, Step, decide
from icefire.labels.report import agreement_markdown
from icefire.labels.tidy import tidy

__all__ = ["Agreement", "Decisions", "Step", "agreement_markdown", "decide", "measure", "tidy"]
