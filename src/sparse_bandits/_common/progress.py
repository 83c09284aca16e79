"""This module shows progress and the time left on standard error."""

import shutil
import sys
from io import StringIO
from typing import NoReturn

from tqdm import tqdm

FORMAT = "{desc}: {percentage:3.0f}%|{bar}| {n:,.0f} of {total:,} {unit}, {remaining} left"
SECONDS_BETWEEN_LINES = 5


class _Lines(StringIO):
    encoding = "ascii"

    def write(self, text: str) -> int:
        if text.strip():
            print(text.strip(), file=sys.stderr, flush=True)
        return len(text)


def progress_bar(title: str, total: int, unit: str, alone: bool = True) -> "tqdm[NoReturn]":
    """Return a bar that is redrawn if it is `alone` on a terminal, and else prints lines."""
    terminal = sys.stderr is not None and sys.stderr.isatty()
    # On a terminal that gives no size, as in a container, tqdm draws nothing.
    redrawn = alone and terminal and shutil.get_terminal_size((0, 0)).lines > 0
    return tqdm(
        desc=title,
        total=total,
        unit=unit,
        bar_format=FORMAT,
        file=None if redrawn else _Lines(),
        delay=2,
        leave=False,
        miniters=0,
        mininterval=0.2 if redrawn else SECONDS_BETWEEN_LINES,
        smoothing=0,  # the cost of a run varies too much for the latest rate to tell
    )
