"""Cleaning, duplicates, sampling and splits."""
