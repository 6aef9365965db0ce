"""Fetch comments politely."""
