"""Reference models: train them on a built dataset, score them honestly, and put them to work."""
