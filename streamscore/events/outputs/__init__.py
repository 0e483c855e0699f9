"""Writers of CSV, JSON Lines and Parquet."""
