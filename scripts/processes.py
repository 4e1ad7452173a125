"""Runs programs, measures what they use, and turns their failures into messages."""

import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import NoReturn

MAXRSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


class Failure(Exception):
    """Something that stops a comparison from being made, worded for the user."""


@dataclass(frozen=True)
class Usage:
    cpu_s: float  # user and system, of the process and its children
    peak_mib: float  # resident, of the largest of them


def measure(command: Sequence[str | Path]) -> tuple[str, Usage]:
    """Runs a command to its end, and returns its standard output and what it used."""
    words = [str(word) for word in command]
    # Files, unlike pipes, cannot fill up while this process is in wait4.
    with TemporaryFile("w+") as output, TemporaryFile("w+") as errors:
        child = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        _, status, used = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode != 0:
            line = shlex.join(words)
            raise Failure(f"`{line}` ended with status {child.returncode}\n{errors.read()}".strip())
        peak_mib = used.ru_maxrss * MAXRSS_UNIT_BYTES / 2**20
        return output.read(), Usage(used.ru_utime + used.ru_stime, peak_mib)


def exit_with(comparison: Callable[[], bool]) -> NoReturn:
    """Exits with 0 if the comparison passes, 1 if it does not, and 2 if it cannot be made."""
    try:
        sys.exit(0 if comparison() else 1)
    except (Failure, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
