"""Text with its entities marked. Everything is escaped, so a note's text stays text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from typing import Any

from clinhelpers.document import Document, Span
from clinhelpers.errors import SettingError
from clinhelpers.report.table import PLAIN_HTML

GOLD, PREDICTED = "#ffe08a", "#b9dcff"
_CONTEXT, _OPENING = 120, 600


@dataclass(frozen=True, repr=False)
class Html:
    markup: str
    summary: str

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return f'<div class="{PLAIN_HTML}" style="line-height:1.9">{self.markup}</div>'


def message(text: str) -> Html:
    return Html(f"<p><em>{escape(text)}</em></p>", text)


def paragraphs(*texts: str) -> Html:
    return Html("".join(f"<p>{escape(text)}</p>" for text in texts), "\n".join(texts))


def hidden(corpus: str) -> Html:
    how = "To see it, set show_text=True (--show-text in a command)."
    return message(f"The text of {corpus} is private, so it is not shown. {how}")


def highlight(text: str, entities: Iterable[dict[str, Any]]) -> Html:
    """Shows a text with what `predict` found in it."""
    entities = list(entities)
    if not all(isinstance(entity, dict) for entity in entities):
        raise SettingError("highlight() takes one text and its own entities, as in model.predict([text])[0].")
    spans = [Span(entity["start"], entity["end"], entity["label"]) for entity in entities]
    return Html(mark(text, spans, PREDICTED), f"A text with {len(spans)} marked entities.")


def mark(text: str, spans: Sequence[Span], colour: str, start: int = 0, end: int | None = None) -> str:
    """HTML for text[start:end]. Spans may overlap: each is labelled where it ends."""
    end = len(text) if end is None else end
    cuts = {start, end, *(cut for span in spans for cut in span[:2] if start < cut < end)}
    parts = ["… " if start else ""]
    for left, right in pairwise(sorted(cuts)):
        covering = [span for span in spans if span.start < right and left < span.end]
        labels = "".join(
            f' <small style="opacity:.7">{escape(s.label)}</small>' for s in covering if s.end == right
        )
        piece = escape(text[left:right])
        style = f"background:{colour};color:#000;padding:.1em .2em;border-radius:.2em"
        parts.append(f'<mark style="{style}">{piece}{labels}</mark>' if covering else piece)
    return "".join(parts) + (" …" if end < len(text) else "")


def opening(text: str, spans: Sequence[Span] = ()) -> str:
    return mark(text, spans, GOLD, end=min(len(text), _OPENING))


def labelled(title: str, document: Document) -> str:
    texts = "<br>".join(opening(text) for text in (document.text, document.text_pair) if text)
    return f"<p><b>{escape(title)}</b><br>{texts}</p>"


def gold_and_predicted(title: str, text: str, gold: Span | None, predicted: Span | None) -> str:
    spans = [span for span in (gold, predicted) if span]
    start = max(min(span.start for span in spans) - _CONTEXT, 0)
    end = min(max(span.end for span in spans) + _CONTEXT, len(text))
    lines = [
        f"<small>{name}</small>&ensp;{mark(text, [span], colour, start, end)}"
        for name, span, colour in (("gold", gold, GOLD), ("predicted", predicted, PREDICTED))
        if span
    ]
    return f"<p><b>{escape(title)}</b><br>{'<br>'.join(lines)}</p>"
