"""What a Slurm job asks for."""

import math
import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt

from clinhelpers.validation import Checked

_TIME = re.compile(r"(?:(\d+)-)?(\d+)(?::(\d\d))?(?::(\d\d))?")


def _minutes(value: Any) -> Any:
    """As sbatch reads a time: minutes, M:S, H:M:S, or with D- before it H, H:M or H:M:S."""
    if not (isinstance(value, str) and (match := _TIME.fullmatch(value.strip()))):
        return value
    days, first, second, third = (int(part or 0) for part in match.groups())
    if match[1] is None and match[4] is None:
        return first + math.ceil(second / 60)
    return (days * 24 + first) * 60 + second + math.ceil(third / 60)


Word = Annotated[str, Field(pattern=r"^\S+$", coerce_numbers_to_str=True)]


class Cluster(Checked):
    """`time` is in minutes. `setup` holds lines for the shell, which run before each job."""

    partition: Word | None = None
    account: Word | None = None
    qos: Word | None = None
    constraint: Word | None = None
    gpus: NonNegativeInt = 1
    cpus: PositiveInt = 4
    memory: Annotated[str, Field(pattern=r"(?i)^\d+[KMGT]B?$")] = "32G"
    time: Annotated[int, BeforeValidator(_minutes), Field(ge=5)] = 240
    setup: Annotated[list[str], BeforeValidator(lambda own: [own] if isinstance(own, str) else own)] = []  # noqa: RUF012
