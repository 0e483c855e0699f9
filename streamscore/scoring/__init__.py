"""`Batch` to `Scores`, and the reasons behind a score."""
