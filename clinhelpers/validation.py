"""Checked, immutable settings with messages that name the setting at fault."""

from collections import defaultdict
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, ValidationError

from clinhelpers.errors import SettingError, is_quotable, suggestion

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

_SHOULD_BE = "Input should be "


class Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            causes = defaultdict[str, list["ErrorDetails"]](list)
            for problem in error.errors():
                causes[str(problem["loc"][0])].append(problem)
            messages = (_message(type(self), name, values.get(name), own) for name, own in causes.items())
            raise SettingError(" ".join(messages)) from None


def _message(model: type[BaseModel], name: str, value: object, problems: list["ErrorDetails"]) -> str:
    """A setting that takes several kinds of value has a problem for each kind, and all are named."""
    if problems[0]["type"] == "extra_forbidden":
        return f"Unknown setting {name}. {suggestion(name, model.model_fields)}"
    first, *others = dict.fromkeys(
        problem["msg"].removeprefix("Value error, ").partition(", unable to ")[0] for problem in problems
    )
    alternatives = [other.removeprefix(_SHOULD_BE) for other in others if other.startswith(_SHOULD_BE)]
    given = f"={value!r}" if is_quotable(value) else ""
    return f"{name}{given}: {', or '.join([first[0].lower() + first[1:], *alternatives])}."
