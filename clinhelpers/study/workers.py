"""Work as it goes to an executor: without any text, and with a failure as a plain sentence."""

import io
import pickle
import threading
from collections.abc import Callable
from contextlib import chdir, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import torch

from clinhelpers.corpus import Corpus
from clinhelpers.encoder.allowance import is_forked
from clinhelpers.errors import ClinhelpersError, SettingError, Unavailable, explain

# torch has one random state for a process, so two runs in its threads would change each other's scores.
_ONE_AT_A_TIME = threading.RLock()


class Done(NamedTuple):
    value: Any = None
    failure: str = ""


@dataclass(frozen=True, repr=False)
class Errand:
    """Attributes:
    name: The same for the same work, so that a queue can be asked whether it has it already.
    work: Itself, or as `packed` made it for another process, which starts in `folder`.
    quote: Whether an unforeseen error's own message may be repeated.
    """

    name: str
    work: Callable[[], Any] | bytes
    folder: Path
    quote: bool = False
    attempt: int = 1

    def __call__(self) -> Done:
        if is_forked():
            torch.set_num_threads(1)
        with _ONE_AT_A_TIME:
            try:
                if not isinstance(self.work, bytes):
                    return Done(self.work())
                with chdir(self.folder):
                    return Done(pickle.loads(self.work)())
            except Exception as error:
                return Done(failure=explain(error, self.quote))


def packed(work: Callable[[], Any], goes_to_disk: bool) -> bytes:
    """A corpus is replaced by where it came from. One that came from memory must not go to a disk."""

    class Packer(pickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if isinstance(value, Corpus) and value.origin:
                return _reload, (pickle.dumps(value.origin), value.digest)
            if isinstance(value, Corpus) and goes_to_disk:
                raise SettingError(
                    f"{value.name} is only in memory, and a job's files must hold no text. "
                    "Save it to a file, and give that."
                )
            return NotImplemented

    Packer(file := io.BytesIO()).dump(work)
    return file.getvalue()


@lru_cache(3)
def _reload(origin: bytes, digest: str) -> Corpus:
    with suppress(ClinhelpersError):
        if (corpus := pickle.loads(origin)()).digest == digest:
            return corpus
    raise Unavailable(
        "The corpus was changed after the study began, or a worker cannot read it. Start again."
    )
