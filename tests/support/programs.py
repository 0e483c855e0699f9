"""Other people's programs, run for real on loopback."""

import json
import shutil
import socket
import subprocess
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from tests.support.requirements import unavailable
from tests.support.waiting import eventually


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or unavailable(
        f"{names[0]} is not on PATH"
    )


def run(name, *arguments, **options):
    command = [program(name), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def get(port, path):
    """A page's status and text."""
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", path)
        response = connection.getresponse()
        return response.status, response.read().decode()


def fetch(port, path):
    """A page's text, or None while it is not served."""
    try:
        status, text = get(port, path)
    except OSError:
        return None
    return text if status == 200 else None


@contextmanager
def background(*command, **options):
    with subprocess.Popen(list(map(str, command)), **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def server(path, port, *arguments):
    """Prometheus or Alertmanager, once it is ready."""
    with background(path, f"--web.listen-address=127.0.0.1:{port}", *arguments):
        eventually(lambda: fetch(port, "/-/ready"), f"{path} to be ready")
        yield


@contextmanager
def alertmanager(folder, port):
    """Yield a function that lists the alerts that are firing."""
    config = folder / "alertmanager.yaml"
    config.write_text("{route: {receiver: nobody}, receivers: [{name: nobody}]}")
    options = f"--config.file={config}", f"--storage.path={folder}", "--cluster.listen-address="
    with server(program("prometheus-alertmanager", "alertmanager"), port, *options):
        yield lambda: json.loads(fetch(port, "/api/v2/alerts"))
