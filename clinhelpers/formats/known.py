"""The message for a file in a format that has no reader."""

from pathlib import Path

from clinhelpers.errors import FormatError

_WHAT_IS_READ = """\
clinhelpers reads tables (CSV, TSV, Excel, JSON, JSON Lines, Parquet), CoNLL columns, brat, BioC, PubTator, \
i2b2, UIMA CAS (INCEpTION), Label Studio, doccano, Prodigy, MedCATtrainer, MedTator and eHOST.
For any other format, build a DataFrame with a row per note:
    ch.load(pd.DataFrame({"text": ["Gout flared."], "label": ["joint"]}))
    ch.load(pd.DataFrame({"text": ["Gout flared."], "spans": [[(0, 4, "Symptom")]]}))
For a command, save it with frame.to_json("notes.jsonl", orient="records", lines=True)."""


def unknown_format(path: Path, seen: str) -> FormatError:
    return FormatError(path, None, f"{seen}.\n{_WHAT_IS_READ}")
