"""From votes to labels: rules, the annotator model and agreement."""
