"""Find personal data, mask it, and check that it is gone."""
