"""Files to records: comments and votes, one format a file."""
