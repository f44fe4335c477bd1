"""What the models that find entities share, whether they tag words or score spans."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from clinhelpers.document import Document, Prediction, join_words
from clinhelpers.errors import SettingError
from clinhelpers.tags import spans_to_tags
from clinhelpers.tasks.model import Predictor, checked_text, checked_texts
from clinhelpers.words import find_sentences, find_words


class EntityFinder(Predictor):
    def lessons(self, train: Sequence[Document]) -> list[Any]:
        """It notes whether it learns from single sentences, so that whole notes can be cut likewise."""
        single = sum(len(find_sentences(row.text)) == 1 for row in train)
        self.facts["by_sentence"] = single > 0.8 * len(train)
        return super().lessons(train)

    def predict(self, texts: str | Iterable[str], by_sentence: bool = False) -> list[Any]:
        """For each text, its entities as dicts of start, end, label, text and score.

        One string gives one such list. A tagger's score is the lowest probability among the entity's tags.
        `by_sentence` reads each line and sentence apart, which suits a model that was trained on those.
        """
        if isinstance(texts, str):
            return self.predict([texts], by_sentence)[0]
        checked = checked_texts(texts)
        parts = [
            (row, start, text[start:end])
            for row, text in enumerate(checked)
            for start, end in (find_sentences(text) if by_sentence else [(0, len(text))])
        ]
        entities: list[list[dict[str, Any]]] = [[] for _ in checked]
        for (row, shift, part), found in zip(
            parts, self._answer_texts([part for *_, part in parts]), strict=True
        ):
            entities[row] += [
                {"start": shift + a, "end": shift + b, "label": label, "text": part[a:b], "score": score}
                for (a, b, label, _), score, _ in found
            ]
        return entities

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
