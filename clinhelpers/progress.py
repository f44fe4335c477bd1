"""Progress bars for notebooks and terminals."""

import io
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

# Set for a headless kernel, whose text is relayed to the terminal and whose widgets nobody sees.
# As "off" it hides every bar.
PLAIN_BARS = "CLINHELPERS_PLAIN_PROGRESS"
_report: Callable[[float], None] | None = None


def progress_bar(description: str, total: int | None, unit: str, wanted: bool = True) -> Any:
    from tqdm import auto, std

    if _report:
        return _reporting_bar(_report, total)
    bar: Any = std.tqdm if os.environ.get(PLAIN_BARS) else auto.tqdm
    interval = 0.2 if sys.stderr.isatty() else 2.0
    hidden = not wanted or os.environ.get(PLAIN_BARS) == "off"
    pace = {"delay": 0.5, "mininterval": interval, "miniters": 0}  # So that update(0) redraws it.
    return bar(desc=description, total=total, unit=unit, leave=False, disable=hidden, **pace)


def report_to(report: Callable[[float], None]) -> None:
    """For a worker, whose bars would be drawn over the others': it reports the share that is done instead."""
    from tqdm import std

    std.tqdm.set_lock(threading.RLock())  # Its own is a semaphore, which a worker that is ended would leak.
    global _report
    _report = report


def _reporting_bar(report: Callable[[float], None], total: int | None) -> Any:
    from tqdm import std

    class ReportingBar(std.tqdm):
        monitor_interval = 0  # Otherwise each such class starts a thread.

        def display(self, *_: Any, **__: Any) -> None:
            if self.total and not self.pos:  # Only the outermost bar.
                report(self.n / self.total)

    return ReportingBar(total=total, file=io.StringIO(), leave=False, mininterval=0.5, miniters=0)
