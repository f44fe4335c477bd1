"""A cross-validation as one stored run, in which every document is tested once."""

from collections.abc import Sequence
from statistics import fmean

import pandas as pd

from clinhelpers.study.store import Store, make_key


def pool(store: Store, keys: Sequence[str]) -> str:
    """The key of a run with these runs' test tables end to end. How it was trained is told of the first."""
    if len(keys) == 1:
        return keys[0]
    runs = [store[key] for key in keys]
    first, tests = runs[0].record, pd.DataFrame([run.record["splits"]["test"] for run in runs])
    if (key := make_key(settings := first["settings"] | {"folds": list(keys)})) in store:
        return key
    sizes = tests[["documents", "groups"]]
    before = (sizes.cumsum() - sizes).set_axis(["document", "group"], axis=1).to_dict("records")
    tables = {}
    for kind in (name.removeprefix("test.") for name in first["tables"] if name.startswith("test.")):
        parts = [run.table("test", kind) for run in runs]
        for part, shifts in zip(parts, before, strict=True):
            for column in shifts.keys() & set(part):
                part[column] += shifts[column]
        tables[f"test.{kind}"] = pd.concat([part for part in parts if len(part)] or parts, ignore_index=True)
    facts = first["splits"]["test"] | {name: int(total) for name, total in sizes.sum().items()}
    facts |= {"ceiling_f1": tests["ceiling_f1"].mean()} if "ceiling_f1" in tests else {}
    own = {
        "title": first["title"].replace(", fold 1", f", {len(keys)} folds"),
        "settings": settings,
        "train_documents": round(fmean(run.record["train_documents"] for run in runs)),
        "splits": {"test": facts},
        "seconds": sum(run.record["seconds"] for run in runs),
    }
    with store.claim(key):
        store.add_run(key, first | own, tables)
    return key
