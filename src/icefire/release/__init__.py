"""Parquet files, the manifest and the documents that go with them."""
