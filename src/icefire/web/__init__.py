"""The pages: annotate, review and highlight. Each is a Flask application of its own."""
