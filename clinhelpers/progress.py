"""Progress bars for notebooks and terminals."""

import os
import sys
from typing import Any

# Set for a headless kernel, whose text is relayed to the terminal and whose widgets nobody sees.
# As "off" it silences a worker, whose bar would be drawn over those of the others.
PLAIN_BARS = "CLINHELPERS_PLAIN_PROGRESS"


def progress_bar(description: str, total: int | None, unit: str, wanted: bool = True) -> Any:
    from tqdm import auto, std

    bar: Any = std.tqdm if os.environ.get(PLAIN_BARS) else auto.tqdm
    interval = 0.2 if sys.stderr.isatty() else 2.0
    hidden = not wanted or os.environ.get(PLAIN_BARS) == "off"
    return bar(
        desc=description, total=total, unit=unit, leave=False, delay=0.5, mininterval=interval, disable=hidden
    )
