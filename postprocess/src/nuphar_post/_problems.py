"""Errors, and warnings about the parts of a run that have to be left out."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_log = logging.getLogger("nuphar_post")
warn = _log.warning


class OutputError(Exception):
    """An output folder lacks what was asked for, or holds it in a damaged file."""


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns a failure to read a file into an error that names it."""
    try:
        yield
    except FileNotFoundError:
        raise OutputError(f"{path} is missing. Copy it again, or rerun the case.") from None
    except (OSError, ValueError, LookupError, TypeError, SyntaxError) as error:
        raise OutputError(
            f"{path} cannot be read ({error}). Copy it again, or rerun the case."
        ) from None


@contextmanager
def tolerated() -> Iterator[None]:
    """Turns an OutputError into a warning, so that the rest of the work goes on."""
    try:
        yield
    except OutputError as error:
        warn(str(error))


@contextmanager
def collected() -> Iterator[list[str]]:
    """Yields a list that collects the distinct warnings given inside the block, in order."""
    messages: list[str] = []

    class Collector(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.getMessage() not in messages:
                messages.append(record.getMessage())

    _log.addHandler(collector := Collector())
    try:
        yield messages
    finally:
        _log.removeHandler(collector)
