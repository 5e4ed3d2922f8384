"""Errors, warnings and findings, which name keywords where the command names flags."""

from __future__ import annotations

import os
import re
import sys
import warnings
from collections.abc import Iterable
from types import FrameType
from typing import NamedTuple

from photopeak import _core

_CHOICES_AND_KINDS = {row[0]: (row[4], row[5]) for row in _core.job_table()}


class Error(Exception):
    """A failure that the user can act on. Its message names the file and the cause."""


class UsageError(Error, ValueError):
    """A keyword or an array that is wrong whatever the files hold."""


class DeviceError(Error):
    """The device that was asked for cannot be had."""


class OutOfMemoryError(Error, MemoryError):
    """The device has too little memory for the work."""


class StudyWarning(UserWarning):
    """Something about the data that may spoil the image."""


class Finding(NamedTuple):
    """One thing that was learnt about a study. `kind` is "found", "assumed" or "warning"."""

    kind: str
    topic: str
    text: str

    def __str__(self) -> str:
        return f"{self.topic:<12} {'' if self.kind == 'found' else self.kind + ': '}{self.text}"


def in_keywords(text: str) -> str:
    """Turns "add --ct none, or --view-seconds S" into 'add ct="none", or view_seconds=S'."""

    def keyword(match: re.Match[str]) -> str:
        flag, following = match[1], match[2] or ""
        name, word = flag.replace("-", "_"), following.lstrip()
        choices, kind = _CHOICES_AND_KINDS.get(flag, ([], ""))
        if kind == "bool":
            return f"{name}=True{following}"
        if word in choices:
            return f'{name}="{word}"'
        return f"{name}={word}" if word[:1].isupper() or word[:1].isdigit() else name + following

    return re.sub(r"(?<![\w/.-])--([a-z][a-z-]*)( [\w/]+)?", keyword, text)


def to_findings(rows: Iterable[tuple[str, str, str]]) -> list[Finding]:
    return [Finding(kind, topic, in_keywords(text)) for kind, topic, text in rows]


def warn(findings: Iterable[Finding]) -> None:
    """Issues those that are warnings, as from the user's own line."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    for finding in findings:
        if finding.kind == "warning":
            warnings.warn(f"{finding.topic}: {finding.text}", StudyWarning, stacklevel=level)
