"""What a corpus asks of a model."""

from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from clinhelpers.collection import Collection

# Plain text has no answers to score.
Task = Literal["tagging", "classification", "triples", "linking", "retrieval", "text"]
MAIN_METRICS: dict[Task, str] = {
    "tagging": "f1",
    "classification": "macro_f1",
    "triples": "f1",
    "linking": "f1",
    "retrieval": "ndcg@10",
    "text": "",
}


class HeldOut(NamedTuple):
    """Where a split is missing: one in how many groups goes to test, and of the rest to validation.

    Labels are always stratified, and entity types if `by_types`.
    """

    test: int = 5
    validation: int = 8
    by_types: bool = False


SEVENTY_PERCENT, HALF_FOR_TRAINING = HeldOut(), HeldOut(4, 3, by_types=True)


@dataclass(frozen=True)
class Problem:
    """Attributes:
    metric: The score that chooses epochs and learning rates, and that tables lead with.
    multi_label: Whether a document has any number of labels, or exactly one.
    negative: The class that means "none of the others", if there is one.
    pairs: Whether a document is two texts.
    collection: For retrieval, what is searched. The corpus's splits then hold the queries.
        For linking, the vocabulary.
    schemas: For triples, each subject type, predicate and object type that go together.
    word_scores: For tagging, whether runs store each word's probabilities, for token-level scores.
    """

    task: Task
    labels: tuple[str, ...]
    metric: str
    multi_label: bool = False
    negative: str | None = None
    pairs: bool = False
    collection: Collection | None = None
    word_scores: bool = False
    schemas: tuple[tuple[str, str, str], ...] = ()

    @property
    def is_binary(self) -> bool:
        return self.task == "classification" and not self.multi_label and len(self.labels) == 2

    @classmethod
    def from_settings(cls, settings: dict[str, Any]) -> "Problem":
        task = settings["task"]
        classes = settings.get("classes", {"metric": settings.get("metric", MAIN_METRICS[task])})
        own = {
            "word_scores": "word_scores" in settings,
            "schemas": tuple(map(tuple, settings.get("schemas", ()))),
        }
        return cls(task, tuple(settings["labels"]), **classes | own)

    def settings(self) -> dict[str, Any]:
        """As a stored run records it."""
        shared: dict[str, Any] = {"task": self.task, "labels": list(self.labels)}
        if self.task != "classification" and self.metric != MAIN_METRICS[self.task]:
            shared["metric"] = self.metric
        if self.collection is not None:
            return shared | {"collection": self.collection.fingerprint}
        if self.schemas:
            return shared | {"schemas": list(map(list, self.schemas))}
        if self.task != "classification":
            return shared | ({"word_scores": True} if self.word_scores else {})
        return shared | {
            "classes": {"metric": self.metric, "multi_label": self.multi_label, "negative": self.negative}
        }
