"""A table with its caption, on screen and as CSV, Markdown and LaTeX. Its cells always stay text."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd

from clinhelpers.output.folder import replacing
from clinhelpers.paths import PathLike

_EMPTY = "Nothing in this study belongs in this table."
INTERVAL = "95% interval"
INVENTED = "The sample data is invented (model-written), so its scores say nothing about real text."
_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"},
}
# What a spreadsheet would run as a formula. A signed number is not one.
_FORMULA = re.compile(r"\s*(?![+-][\d.]+$)[=+\-@]")
# Jupyter and nbconvert would otherwise typeset whatever stands between two dollar signs.
PLAIN_HTML = "tex2jax_ignore mathjax_ignore"


@dataclass(frozen=True, repr=False)
class Table:
    """`frame` holds the cells as they are shown."""

    name: str
    frame: pd.DataFrame
    caption: str
    notes: Sequence[str] = ()

    def __repr__(self) -> str:
        return "\n".join(
            [self.caption, self._cells.to_string(index=False) if len(self.frame) else _EMPTY, *self.notes]
        )

    def _repr_html_(self) -> str:
        head = _html_row("th", self.frame.columns) if len(self.frame) else _html_row("td", [_EMPTY])
        body = "".join(_html_row("td", row) for row in self._cells.to_numpy())
        notes = "".join(f"<br>{escape(note)}" for note in self.notes)
        return (
            f'<div class="{PLAIN_HTML}"><table style="margin-left:0;table-layout:auto">'
            f"<thead>{head}</thead><tbody>{body}</tbody></table>"
            f'<p style="font-size:90%">{escape(self.caption)}{notes}</p></div>'
        )

    def named(self, name: str) -> "Table":
        return replace(self, name=name)

    def save(self, folder: PathLike) -> None:
        """Writes it as CSV, Markdown and LaTeX, and replaces only unedited files from an earlier save."""
        with replacing(Path(folder).expanduser(), []) as draft:
            self.write(draft.path)

    def write(self, folder: Path) -> None:
        """Writes it into a draft folder."""
        write_csv(self.frame, folder / f"{self.name}.csv")
        (folder / f"{self.name}.md").write_text(self.markdown(), encoding="utf-8")
        (folder / f"{self.name}.tex").write_text(self._latex(), encoding="utf-8")

    @property
    def _cells(self) -> pd.DataFrame:
        return self.frame.astype(object).map(lambda cell: "" if pd.isna(cell) else str(cell))

    def markdown(self) -> str:
        rows = [self.frame.columns, ["---"] * self.frame.shape[1], *self._cells.to_numpy()]
        lines = [f"| {' | '.join(map(markdown_text, row))} |" for row in rows]
        return "\n\n".join(["\n".join(lines), *map(markdown_text, [self.caption, *self.notes])]) + "\n"

    def _latex(self) -> str:
        head, *body = (
            " & ".join(map(_latex_text, row)) + r" \\"
            for row in [self.frame.columns, *self._cells.to_numpy()]
        )
        caption = _latex_text(" ".join([self.caption, *self.notes]))
        lines = [
            r"\begin{table}",
            rf"\caption{{{caption}}}",
            rf"\begin{{tabular}}{{{'l' * self.frame.shape[1]}}}",
        ]
        lines += [r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", r"\end{table}"]
        return "\n".join(lines) + "\n"


def as_text(cell: Any) -> Any:
    """A cell that no spreadsheet would run."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    frame.map(as_text).rename(columns=as_text).to_csv(
        path, index=False, float_format="%.6g", lineterminator="\n"
    )


def filled(rows: Sequence[dict[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
    """Without the columns that no row fills."""
    frame = pd.DataFrame(rows, columns=columns, dtype=object).fillna("")
    return frame.loc[:, (frame != "").any()] if len(frame) else frame


def metric_title(metric: str) -> str:
    if metric in ("auroc", "auprc", "ndcg@10", "mrr", "map"):
        return metric.upper()
    return metric.replace("_", " ").capitalize().replace("f1", "F1").replace("auroc", "AUROC")


def extremes(numbers: Collection[int]) -> str:
    return " to ".join(f"{number:,}" for number in sorted({min(numbers), max(numbers)}))


def percent(value: float | None) -> str:
    return "" if value is None or pd.isna(value) else f"{100 * value:.2f}"


def p_value(p: float) -> str:
    return "" if pd.isna(p) else "<0.001" if p < 0.001 else f"{p:.3f}"


def _html_row(tag: str, cells: Any) -> str:
    # An address that cannot break would push the last column off the page.
    texts = (re.sub(r"(?<=\w/)(?=\w)", "<wbr>", escape(str(cell))) for cell in cells)
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{text}</{tag}>' for text in texts) + "</tr>"


def markdown_text(text: object) -> str:
    return re.sub(r"([\\`*_|<>$&]|\](?=\())", r"\\\1", " ".join(str(text).split()))


def _latex_text(text: object) -> str:
    return "".join(_LATEX.get(character, character) for character in " ".join(str(text).split()))
