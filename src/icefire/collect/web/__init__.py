"""The one polite client. Nothing else in `collect` opens a connection."""
