"""Which of a running notebook's variables are its parameters, and which are out of date."""

import ast
import json
from collections.abc import Collection, Mapping, MutableMapping, Sequence
from difflib import get_close_matches
from typing import Any

from clinhelpers.paths import NOTEBOOKS

_INJECTED = "# Parameters\n"  # How papermill starts the cell that it adds.


def parameter_names(notebook: str, variables: Mapping[str, Any]) -> list[str]:
    """Those that the notebook comes with, and any that the user added to its parameters cell."""
    declared = _assigned(_code_cells(notebook)[0])
    if isinstance(history := variables.get("_ih"), list):  # IPython keeps each cell that it executed.
        added = [
            name for cell in _parameter_cells(history, declared) for name in _assigned(cell, unread=True)
        ]
    else:  # A script has no cells, so only a misspelt parameter can be told from another variable.
        added = [name for name in variables if get_close_matches(name, declared, cutoff=0.9)]
    return [name for name in dict.fromkeys([*declared, *added]) if name in variables and name[0] != "_"]


def forget_results(notebook: str, variables: MutableMapping[str, Any]) -> bool:
    """Removes what the notebook's cells computed, and returns whether there was any.

    A table from earlier parameters could otherwise be saved among those from the new ones.
    """
    names = {name for cell in _code_cells(notebook)[2:] for name in _assigned(cell)} & set(variables)
    for name in names:
        del variables[name]
    return bool(names)


def _parameter_cells(history: Sequence[str], declared: Collection[str]) -> list[str]:
    """The parameters cell as it last ran, and papermill's after it. A user may have cut it short."""
    own = {n: set(_assigned(cell)) for n, cell in enumerate(history) if not cell.startswith(_INJECTED)}
    whole = [n for n, names in own.items() if len(names.intersection(declared)) > len(declared) / 2]
    last = max(whole or [n for n, names in own.items() if "profile" in names], default=0)
    return [history[last], *(cell for cell in history[last:] if cell.startswith(_INJECTED))]


def _code_cells(notebook: str) -> list[str]:
    cells = json.loads((NOTEBOOKS / f"{notebook}.ipynb").read_bytes())["cells"]
    return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]


def _assigned(source: str, unread: bool = False) -> list[str]:
    """The names that a cell assigns. `unread` leaves out those that it also reads, such as a common root."""
    try:
        cell = ast.parse(source)
    except SyntaxError:
        return []
    targets = [target for line in cell.body if isinstance(line, ast.Assign) for target in line.targets]
    targets += [line.target for line in cell.body if isinstance(line, ast.AnnAssign)]
    names = [node for node in ast.walk(cell) if isinstance(node, ast.Name)]
    read = {node.id for node in names if isinstance(node.ctx, ast.Load)} if unread else set()
    stored = (node for target in targets for node in ast.walk(target) if isinstance(node, ast.Name))
    return [node.id for node in stored if isinstance(node.ctx, ast.Store) and node.id not in read]
