"""Printing: colour only for a person at a terminal, and progress only when a run is long."""

import os
import shutil
import sys
import threading
import time

import click

from greencheck_grader.text import one_line

SECONDS_BETWEEN_PIPED_LINES = 30


def show(text: str, err: bool = False) -> None:
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    click.echo(text, err=err, color=False if plain else None)


class Status:
    """Call it with what is being done. It writes to standard error, and leaves a terminal as it found it."""

    def __init__(self) -> None:
        self._doing = "starting"
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._report, daemon=True)

    def __call__(self, doing: str) -> None:
        self._doing = doing

    def __enter__(self) -> "Status":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def _report(self) -> None:
        live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        started, line = time.monotonic(), ""
        while not self._done.wait(0.5 if live else SECONDS_BETWEEN_PIPED_LINES):
            line = f"{self._doing} ({time.monotonic() - started:.0f} s)"
            line = one_line(line, shutil.get_terminal_size().columns - 1)
            click.echo(f"\r{line}\x1b[K" if live else line, err=True, nl=not live, color=True)
        if live and line:
            click.echo("\r\x1b[K", err=True, nl=False, color=True)
