"""Stopping on SIGTERM and SIGINT: gently first, and by force if that takes too long."""

import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

log = logging.getLogger(__name__)

SIGNALS = (signal.SIGTERM, signal.SIGINT)
DEADLINE_SECONDS = 25
"""Below Kubernetes' 30 s of grace, so that the log says why the process ended."""


@contextmanager
def stop_on_signals() -> Iterator[threading.Event]:
    """Yield an event that the first signal sets. A second one, or the deadline, ends the process.

    A Python handler would wait for the main thread, which may be stuck in a client's C code,
    so a thread of its own hears of the signal through the interpreter's wake-up socket.
    """
    stop = threading.Event()
    heard, told = socket.socketpair()
    told.setblocking(False)
    threading.Thread(target=_watch, args=(heard, stop), name="signals", daemon=True).start()
    previous_socket = signal.set_wakeup_fd(told.fileno())
    previous = {number: signal.signal(number, lambda *_: None) for number in SIGNALS}
    try:
        yield stop
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(previous_socket)
        told.close()


def _watch(heard: socket.socket, stop: threading.Event) -> None:
    with heard:
        if not _signalled(heard):
            return
        log.info("Stopping once the batch in hand is committed.")
        stop.set()
        heard.settimeout(DEADLINE_SECONDS)
        with suppress(TimeoutError):
            if not _signalled(heard):
                return
    log.error("Stopped by force. What was not committed will be read again.")
    os._exit(1)


def _signalled(heard: socket.socket) -> bool:
    """Wait for one of our signals. False if the work ended first."""
    while number := heard.recv(1):
        if number[0] in SIGNALS:
            return True
    return False
