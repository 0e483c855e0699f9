"""The folder of versions, and which of them is in use.

Writers take turns under a lock and publish by renaming. Readers take no lock: they see a whole
version or none.
"""

import fcntl
import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from streamscore.bundle.bundle import Bundle
from streamscore.bundle.storage import read_bundle, write_bundle, write_durably
from streamscore.errors import UserError

KEPT_VERSIONS = 10
KEPT_PROMOTIONS = 5
_VERSION = re.compile(r"\d{8}-\d{6}-\d{3}-[0-9a-f]{6}")


class _State(msgspec.Struct, frozen=True):
    promoted: tuple[str, ...] = ()
    """The version in use, after those to which a rollback would return."""
    newest_tried: str = ""
    """The newest version that was ever in use. Only a newer one is a candidate."""


class ModelFolder:
    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)

    def versions(self) -> list[str]:
        """Oldest first."""
        return sorted(entry.name for entry in self.path.glob("*") if _VERSION.fullmatch(entry.name))

    def promoted(self) -> tuple[str, ...]:
        """The versions to which rollbacks would return, and last the one in use."""
        return self._state().promoted

    def current(self) -> str:
        if promoted := self.promoted():
            return promoted[-1]
        if self.versions():
            raise UserError(
                f"No version in {self.path} is in use. `streamscore models promote` picks one."
            )
        raise UserError(
            f"{self.path} holds no models. `streamscore train DATA -c CONFIG -o {self.path}` "
            "adds some."
        )

    def candidate(self) -> str | None:
        """The newest version, unless it has been in use."""
        newest = max(self.versions(), default="")
        return newest if newest > self._state().newest_tried else None

    def notice(self) -> str | None:
        """What to tell someone who may think that their latest training is in use."""
        if (candidate := self.candidate()) is None:
            return None
        return (
            f"Version {self.current()} is in use. The newer {candidate} has not been promoted; "
            f"`streamscore models promote -m {self.path}` checks it and switches."
        )

    def load(self, version: str | None = None) -> Bundle:
        return read_bundle(self.place(version or self.current()))

    def place(self, version: str) -> Path:
        if version not in self.versions():
            raise UserError(
                f"{self.path} has no version {version}. `streamscore models list` shows them."
            )
        return self.path / version

    def add(self, bundle: Bundle) -> None:
        """Store a version. The first in a folder is promoted."""
        with self._writing():
            if bundle.version not in self.versions():
                unfinished = self._unfinished()
                write_bundle(bundle, unfinished)
                unfinished.rename(self.path / bundle.version)
            if not self.promoted():
                self._use(bundle.version)
            self._prune()

    def promote(self, version: str, check: Callable[[Bundle], None] | None = None) -> None:
        """Put a version in use, unless `check` raises. No other writer acts in between."""
        self.place(version)
        with self._writing():
            bundle = self.load(version)
            if check:
                check(bundle)
            self._use(version)

    def rollback(self) -> str:
        """Return to the version that was in use before, and name it."""
        self.current()
        with self._writing():
            state = self._state()
            if len(state.promoted) < 2:
                raise UserError(f"No earlier version in {self.path} has been in use.")
            self.load(state.promoted[-2])
            self._save(_State(state.promoted[:-1], state.newest_tried))
            return state.promoted[-2]

    def _use(self, version: str) -> None:
        state = self._state()
        earlier = [other for other in state.promoted if other != version]
        promoted = (*earlier, version)[-KEPT_PROMOTIONS:]
        self._save(_State(promoted, max(state.newest_tried, version)))

    def _prune(self) -> None:
        for version in set(self.versions()[:-KEPT_VERSIONS]) - set(self.promoted()):
            shutil.rmtree((self.path / version).rename(self._unfinished()))

    def _unfinished(self) -> Path:
        """Where a version lies while it is written or deleted, cleared of a killed writer's."""
        place = self.path / ".unfinished"
        shutil.rmtree(place, ignore_errors=True)
        return place

    def _state(self) -> _State:
        path = self.path / "state.json"
        try:
            return msgspec.json.decode(path.read_bytes(), type=_State)
        except (FileNotFoundError, NotADirectoryError):
            return _State()
        except OSError as error:
            raise UserError(f"Can't read {path}: {error.strerror}.") from None
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise UserError(
                f"{path} is damaged ({error}). Delete it, then run `streamscore models promote`."
            ) from None

    def _save(self, state: _State) -> None:
        unfinished = self.path / ".state.json"
        write_durably(unfinished, msgspec.json.encode(state))
        self._flush()  # A version must be on disk before the state that names it.
        unfinished.replace(self.path / "state.json")
        self._flush()

    def _flush(self) -> None:
        descriptor = os.open(self.path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

    def require_writable(self) -> None:
        """Fail now, rather than after a long training."""
        with self._writing():
            self._state()

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            with (self.path / ".lock").open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                yield
        except OSError as error:
            raise UserError(f"Can't write to the folder {self.path}: {error.strerror}.") from None
