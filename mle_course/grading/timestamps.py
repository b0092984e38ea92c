"""The file in which nbgrader notes when a submission was handed in."""

from datetime import datetime
from pathlib import Path

TIMESTAMP = "timestamp.txt"
BAD_TIMESTAMP = "timestamp.unreadable.txt"


def parse_timestamp(data: bytes) -> datetime | None:
    """As nbgrader reads it; None where nbgrader would fail."""
    from nbgrader.utils import parse_utc

    try:
        stamp: datetime | None = parse_utc(data.decode().strip()) if len(data) < 200 else None
    except (ValueError, OverflowError, TypeError):
        return None
    return stamp


def set_aside_bad_timestamp(folder: Path) -> None:
    """The formgrader fails on a timestamp that it cannot parse, so such a file gets a new name."""
    path = folder / TIMESTAMP
    if path.is_file() and not any(p.is_symlink() for p in (path, folder, folder.parent)):
        with path.open("rb") as file:
            data = file.read(200)
        if data.strip() and parse_timestamp(data) is None:
            path.replace(folder / BAD_TIMESTAMP)
