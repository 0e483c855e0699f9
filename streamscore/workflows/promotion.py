"""Putting a version in use once it has been compared with the current one."""

from dataclasses import dataclass
from pathlib import Path

from streamscore.bundle.bundle import Bundle
from streamscore.bundle.folder import ModelFolder
from streamscore.config.files import FilesConfig
from streamscore.errors import UserError
from streamscore.events.sources import USUAL_FILES
from streamscore.workflows.promotion_check import Finding, check_against


@dataclass(frozen=True)
class Promotion:
    version: str
    replaced: str | None
    findings: tuple[Finding, ...]


class CheckFailedError(UserError):
    def __init__(self, folder: Path, version: str, current: str, findings: tuple[Finding, ...]):
        failures = "".join(
            f"\n  {each.test}: {each.result}" for each in findings if not each.passed
        )
        super().__init__(
            f"Version {version} was not promoted, so {current} is still in use. It failed the "
            f"check:{failures}\nTo use it anyway: "
            f"streamscore models promote {version} -m {folder} --force"
        )
        self.findings = findings


def promote(
    folder: str | Path,
    version: str | None = None,
    *,
    force: bool = False,
    data: object = None,
    files: FilesConfig = USUAL_FILES,
) -> Promotion:
    """Promote the newest version, or the named one. Raises `CheckFailedError` unless it passes.

    The check runs on `data`, or else on the recent events that the newer of the two remembers.
    """
    models = ModelFolder(folder)
    chosen = version or max(models.versions(), default=None) or models.current()
    promotion = Promotion(chosen, None, ())

    def check(candidate: Bundle) -> None:
        nonlocal promotion
        current = next(reversed(models.promoted()), None)
        findings: tuple[Finding, ...] = ()
        if current is not None and current != chosen and not force:
            try:
                in_use = models.load(current)
            except UserError as error:
                findings = (Finding("Comparable", False, str(error)),)
            else:
                findings = check_against(candidate, in_use, data, files)
            if not all(finding.passed for finding in findings):
                raise CheckFailedError(models.path, chosen, current, findings)
        promotion = Promotion(chosen, current, findings)

    models.promote(chosen, check)
    return promotion
