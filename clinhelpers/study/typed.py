"""Lists, seeds and mappings as a person types them on a command line."""

import os
import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt

from clinhelpers.errors import SettingError


def _typed_list(value: Any) -> Any:
    """A list from what a person types on a command line: a,b or [a, b] or ["a", "b"]."""
    if isinstance(value, os.PathLike) or (isinstance(value, str) and Path(value).exists()):
        value = [value]
    elif isinstance(value, str):
        value = [item for part in value.strip("[]() ").split(",") if (item := part.strip(" '\""))]
    return [_typed_path(item) for item in value] if isinstance(value, list | tuple | range) else value


def _typed_columns(value: Any) -> Any:
    """A column's name may hold a comma, so outside brackets only the table's reader can split a,b."""
    return [value] if isinstance(value, str) and value[:1] + value[-1:] != "[]" else _typed_list(value)


def _typed_path(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def seed_list(value: Any) -> Any:
    """A number n stands for the seeds 0 to n - 1."""
    if isinstance(value, int) or (isinstance(value, str) and value.strip().isdecimal()):
        if not 0 < int(value) <= 1000:
            raise SettingError("Give a number of seeds from 1 to 1000, or a list of seeds")
        return list(range(int(value)))
    return _typed_list(value)


def _one_or_more(value: Any) -> Any:
    return [value] if isinstance(value, int | float) else _typed_list(value)


def _typed_mapping(value: Any) -> Any:
    """A dict from a=1,b=2 or {a: 1, b: 2}."""
    if not isinstance(value, str):
        return value
    pairs = [re.sub("[:=]", "=", item, count=1).partition("=") for item in _typed_list(value.strip("{} "))]
    return {name.strip(" '\""): setting.strip(" '\"") for name, _, setting in pairs}


def _distinct(items: list[Any]) -> list[Any]:
    if len(set(items)) < len(items):
        raise ValueError("an item is repeated")
    return items


Names = Annotated[list[str], BeforeValidator(_typed_list), AfterValidator(_distinct), Field(min_length=1)]
Columns = Annotated[
    list[str], BeforeValidator(_typed_columns), AfterValidator(_distinct), Field(min_length=1)
]
Seeds = Annotated[
    list[NonNegativeInt], BeforeValidator(seed_list), AfterValidator(_distinct), Field(min_length=1)
]
Rates = Annotated[list[PositiveFloat], BeforeValidator(_one_or_more), AfterValidator(_distinct)]
Lengths = Annotated[list[Annotated[int, Field(ge=16)]], BeforeValidator(_one_or_more), Field(min_length=1)]
Counts = Annotated[
    list[PositiveInt], BeforeValidator(_one_or_more), AfterValidator(_distinct), Field(min_length=1)
]
Shares = Annotated[
    list[Annotated[float, Field(gt=0, le=1)]], BeforeValidator(_one_or_more), Field(min_length=1)
]
Folder = Annotated[str, BeforeValidator(_typed_path)]
Values = Annotated[dict[str, Any], BeforeValidator(_typed_mapping)]
Folders = Annotated[dict[str, Folder], BeforeValidator(_typed_mapping)]
Column = Annotated[Literal[False] | str, BeforeValidator(lambda own: own not in ("False", "false") and own)]
