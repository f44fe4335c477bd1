"""What a Slurm job asks for."""

import math
import re
import shlex
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, StrictBool

from clinhelpers.validation import Checked

_TIME = re.compile(r"(?:(\d+)-)?(\d+)(?::(\d\d))?(?::(\d\d))?")
_OWN_SETTINGS = {
    **{name: name for name in ("partition", "account", "qos", "constraint", "time")},
    **{"cpus-per-task": "cpus", "mem": "memory"},
}
_RESERVED = {"job-name", "output", "error", "open-mode", "signal", "array", "wrap", "no-requeue", "parsable"}
_GPU_COUNTS = {"gpus", "gpus-per-node", "gpus-per-task", "gpus-per-socket"}


def _minutes(value: Any) -> Any:
    """As sbatch reads a time: minutes, M:S, H:M:S, or with D- before it H, H:M or H:M:S."""
    if not (isinstance(value, str) and (match := _TIME.fullmatch(value.strip()))):
        return value
    days, first, second, third = (int(part or 0) for part in match.groups())
    if match[1] is None and match[4] is None:
        return first + math.ceil(second / 60)
    return (days * 24 + first) * 60 + second + math.ceil(third / 60)


def _sbatch_options(value: Any) -> Any:
    """A mapping from options as they are typed after sbatch: --mem-per-cpu=4G --exclusive."""
    if isinstance(value, str | list):
        words = shlex.split(value) if isinstance(value, str) else list(map(str, value))
        if not all(word.startswith("--") for word in words):
            raise ValueError("give each option in its long form, as --name=value or --name")
        value = {name: setting if sign else True for name, sign, setting in (w.partition("=") for w in words)}
    if not isinstance(value, dict):
        return value
    options = {str(name).removeprefix("--").replace("_", "-"): setting for name, setting in value.items()}
    for name in options:
        if name in _OWN_SETTINGS:
            raise ValueError(f"give --{name} as the setting {_OWN_SETTINGS[name]}")
        if name in _RESERVED:
            raise ValueError(f"clinhelpers needs --{name} as it is, to find, resume and collect its jobs")
    return options


Word = Annotated[str, Field(pattern=r"^\S+$", coerce_numbers_to_str=True)]
Line = Annotated[str, Field(pattern=r"^.+$", coerce_numbers_to_str=True)]


class Cluster(Checked):
    """What is None is left to the cluster.

    Attributes:
        time: In minutes.
        setup: Lines for the shell, which run before each job.
        sbatch: Any other options, by their long names. True stands for one that takes no value.
    """

    partition: Word | None = None
    account: Word | None = None
    qos: Word | None = None
    constraint: Word | None = None
    gpus: NonNegativeInt = 1
    gpu_type: Word | None = None
    cpus: PositiveInt = 4
    memory: Annotated[str, Field(pattern=r"(?i)^\d+[KMGT]B?$")] | None = None
    time: Annotated[int, BeforeValidator(_minutes), Field(ge=5)] = 240
    setup: Annotated[list[str], BeforeValidator(lambda own: [own] if isinstance(own, str) else own)] = []  # noqa: RUF012
    sbatch: Annotated[dict[Word, StrictBool | Line], BeforeValidator(_sbatch_options)] = {}  # noqa: RUF012

    @property
    def options(self) -> dict[str, str | bool]:
        """For sbatch, all but the time."""
        named = self.model_dump(include={"partition", "account", "qos", "constraint"})
        memory = self.memory and self.memory.upper().removesuffix("B")
        options = {**named, "cpus-per-task": str(self.cpus), "mem": memory, **self.sbatch, "gres": self._gres}
        return {name: value for name, value in options.items() if value}

    @property
    def _gres(self) -> str:
        """The user's other resources, such as local scratch, go beside the GPUs unless they ask for those."""
        resources = [own for own in str(self.sbatch.get("gres") or "").split(",") if own]
        is_asked = any(name.startswith("gpu") for name in resources) or bool(self.sbatch.keys() & _GPU_COUNTS)
        gpus = ":".join(filter(None, ["gpu", self.gpu_type, str(self.gpus)]))
        return ",".join([gpus, *resources] if self.gpus and not is_asked else resources)
