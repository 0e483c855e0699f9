"""The command line, run as a user runs it."""

import subprocess
import sys

COMMAND = [sys.executable, "-m", "streamscore"]


def streamscore(*arguments, exits=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == exits, done.stderr
    assert "Traceback" not in done.stderr
    return done
