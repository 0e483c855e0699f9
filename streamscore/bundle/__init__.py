"""A trained version on disk, and the folder of versions."""
