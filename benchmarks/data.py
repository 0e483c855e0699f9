"""Where the public data sets are."""

import os
import sys
from pathlib import Path

DATA = Path(os.environ.get("STREAMSCORE_DATA", Path(__file__).parents[1] / "data"))


def public_data(name: str) -> Path:
    if not (DATA / name).exists():
        sys.exit(f"{name} is not in {DATA}; point STREAMSCORE_DATA at the public data sets")
    return DATA / name
