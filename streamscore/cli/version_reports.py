"""The folder of versions, and changes to it, for the terminal."""

from streamscore.bundle.folder import ModelFolder
from streamscore.bundle.storage import read_manifest
from streamscore.cli.terminal import printable, results, table
from streamscore.errors import UserError
from streamscore.workflows.promotion import Promotion


def print_versions(folder: ModelFolder) -> None:
    promoted = folder.promoted()
    statuses = dict.fromkeys(promoted, "earlier") | dict.fromkeys(promoted[-1:], "in use")
    statuses[folder.candidate() or ""] = "candidate"
    versions = folder.versions() or [folder.current()]
    rows = [(version, statuses.get(version, ""), *_facts(folder, version)) for version in versions]
    results.print(table(["Version", "Status", "Rows", "Keys", "Features"], rows, left=2))


def _facts(folder: ModelFolder, version: str) -> tuple[object, ...]:
    try:
        manifest = read_manifest(folder.place(version))
    except UserError:
        return "unreadable", "", ""
    return f"{manifest.rows:,}", f"{manifest.distinct_keys:,}", len(manifest.events.feature_names)


def print_promotion(promotion: Promotion) -> None:
    for finding in promotion.findings:
        say(f"Passed: {finding.test}: {finding.result}")
    replaced = promotion.replaced not in (None, promotion.version)
    instead = f", in place of {promotion.replaced}" if replaced else ""
    say(f"Version {promotion.version} is in use{instead}.")


def say(text: str) -> None:
    for line in text.split("\n"):
        results.print(printable(line), soft_wrap=True)
