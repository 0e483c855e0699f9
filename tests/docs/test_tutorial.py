import os
import signal
import subprocess
import sys
from pathlib import Path

from tests.docs.pages import blocks
from tests.support.programs import free_port
from tests.support.requirements import ROOT


def test_the_tutorial_leads_to_incidents(broker, tmp_path):
    kafka = broker.settings()
    topics = kafka["topics"]
    script = "".join(blocks(ROOT / "docs/tutorial.md", "sh"))
    for written, here in {
        "localhost:9092": broker.address,
        "group: streamscore": f"group: {kafka['group']}",
        "kafka:events": f"kafka:{topics['events']}",
        "9464": str(free_port()),
        "9465": str(free_port()),
        **{f"{kind}: {kind.replace('_', '-')}": f"{kind}: {name}" for kind, name in topics.items()},
    }.items():
        assert written in script
        script = script.replace(written, here)

    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    shell = subprocess.Popen(
        ["bash", "-ec", script], cwd=tmp_path, env=os.environ | {"PATH": path}, process_group=0
    )
    try:
        assert shell.wait() == 0
        incidents = broker.read_json(topics["incidents"], at_least=4)
    finally:
        os.killpg(shell.pid, signal.SIGKILL)  # the two services that it left running

    assert len({incident["example"]["event"]["planted"] for incident in incidents} - {None}) == 4
    assert (tmp_path / "report.html").exists()
