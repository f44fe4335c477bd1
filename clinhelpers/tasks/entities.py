"""What the models that find entities share, whether they tag words or score spans."""

import re
from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any

from clinhelpers.document import Document, Prediction, join_words
from clinhelpers.errors import SettingError
from clinhelpers.tags import spans_to_tags
from clinhelpers.tasks.model import Predictor, checked_text, checked_texts, with_plain_line_ends
from clinhelpers.words import find_sentences, find_words


class EntityFinder(Predictor):
    def lessons(self, train: Sequence[Document]) -> list[Any]:
        """Also records whether the documents are single sentences, so that `predict` cuts notes likewise."""
        single = sum(len(find_sentences(row.text.strip())) == 1 for row in train)
        self.facts["by_sentence"] = single > 0.8 * len(train)
        return super().lessons(train)

    def predict(self, texts: str | Iterable[str], by_sentence: bool | None = None) -> list[Any]:
        """For each text, its entities as dicts of start, end, label, text and score.

        One string gives one such list. A tagger's score is the lowest probability among the entity's tags.

        Args:
            by_sentence: Read each line and sentence apart. By default, a model does so if it was trained
                on single sentences.
        """
        if isinstance(texts, str):
            return self.predict([texts], by_sentence)[0]
        if by_sentence is None:
            by_sentence = self.facts.get("by_sentence", False)
        given = checked_texts(texts)
        parts = [
            (row, start, text[start:end])
            for row, text in enumerate(map(with_plain_line_ends, given))
            for start, end in (find_sentences(text) if by_sentence else [(0, len(text))])
        ]
        found: list[list[tuple[int, int, str, float]]] = [[] for _ in given]
        predictions = self._answer_texts([part for *_, part in parts])
        for (row, shift, _), prediction in zip(parts, predictions, strict=True):
            found[row] += [(shift + a, shift + b, label, score) for (a, b, label, _), score, _ in prediction]
        return list(map(_entities_in, given, found))

    def tag(self, sentences: Iterable[Sequence[str]]) -> list[list[str]]:
        """For sentences that are already lists of words, exactly one IOB2 tag per word."""
        documents = []
        for position, words in enumerate(sentences):
            if isinstance(words, str):
                raise SettingError("tag() takes lists of words. For running text, use predict().")
            text, offsets = join_words([checked_text(word, position) for word in words])
            documents.append(Document("", text, words=offsets))
        return [
            spans_to_tags([found.span for found in prediction], find_words(document))
            for document, prediction in zip(documents, self.annotate(documents), strict=True)
        ]

    @abstractmethod
    def reachable(self, documents: Sequence[Document]) -> list[Prediction]:
        """What a perfect model would answer with this tokenizer, window and head."""


def _entities_in(text: str, found: Sequence[tuple[int, int, str, float]]) -> list[dict[str, Any]]:
    """Moves the offsets back into the text as it was given, where a line may end in two characters."""
    shortened = [match.start() - count for count, match in enumerate(re.finditer("\r\n", text))]
    entities = []
    for *edges, label, score in found:
        start, end = (edge + bisect_left(shortened, edge) for edge in edges)
        entities.append({"start": start, "end": end, "label": label, "text": text[start:end], "score": score})
    return entities
