"""Which model and which baselines serve each kind of task."""

from collections.abc import Sequence
from typing import Any, Protocol

from clinhelpers.document import Document
from clinhelpers.encoder.checkpoint import Checkpoint, find_checkpoint
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.model import Encoder
from clinhelpers.errors import SettingError
from clinhelpers.paths import PathLike
from clinhelpers.problem import Problem, Task
from clinhelpers.recipe import Recipe
from clinhelpers.tags import parse_tag
from clinhelpers.tasks.bag_of_words import Majority, TfIdf
from clinhelpers.tasks.candidates import Spelling
from clinhelpers.tasks.classification import Classifier
from clinhelpers.tasks.dictionary import Dictionary
from clinhelpers.tasks.linear_probe import LinearProbe
from clinhelpers.tasks.linking import Linker
from clinhelpers.tasks.lookup import Lookup
from clinhelpers.tasks.model import Predictor
from clinhelpers.tasks.pointer import USUAL_WINDOW, Pointer
from clinhelpers.tasks.retrieval import Bm25, Retriever
from clinhelpers.tasks.spans import NESTED, SpanFinder, overlap
from clinhelpers.tasks.tagging import Tagger
from clinhelpers.tasks.triples import TripleFinder
from clinhelpers.tasks.word_probe import WordProbe


class Baseline(Protocol):
    METHOD_VERSION: int

    def __init__(
        self, problem: Problem, train: Sequence[Document], validation: Sequence[Document]
    ) -> None: ...

    def annotate(self, documents: Sequence[Document]) -> list[Any]: ...


MODELS: dict[Task, type[Predictor]] = {
    "tagging": Tagger,
    "classification": Classifier,
    "triples": TripleFinder,
    "linking": Linker,
}
BASELINES: dict[Task, dict[str, type[Baseline]]] = {
    "tagging": {"dictionary": Dictionary},
    "classification": {"tf-idf": TfIdf, "majority": Majority},
    "triples": {"lookup": Lookup},
    "linking": {"spelling": Spelling},
    "retrieval": {"bm25": Bm25},
}
_OWN_HEADS: dict[str, type[Predictor]] = {"spans": SpanFinder, "triples": TripleFinder, "linking": Linker}
# These take an encoder as it is, and have no randomness.
FROZEN: dict[Task, type[LinearProbe | WordProbe | Retriever]] = {
    "classification": LinearProbe,
    "tagging": WordProbe,
    "retrieval": Retriever,
}


def choose_model(
    task: Task, checkpoint: Checkpoint, recipe: Recipe, train: Sequence[Document]
) -> tuple[type[Predictor], Recipe]:
    """The kind of model, and the recipe with its window settled."""
    kind = MODELS[task]
    if task == "tagging" and recipe.head != "flat" and (recipe.head == "spans" or overlap(train) > NESTED):
        kind = SpanFinder
    window = checkpoint.window(recipe.window)
    if issubclass(kind, Pointer) and recipe.window is None:
        window = min(window, USUAL_WINDOW)
    return kind, recipe.model_copy(update={"window": window})


def is_frozen(task: Task, recipe: Recipe) -> bool:
    if recipe.frozen and task not in FROZEN:
        raise SettingError(f"frozen is for classification, tagging and retrieval, not for {task}.")
    return recipe.frozen or task == "retrieval"


def load_model(folder: PathLike, device: str = "auto", *, int8: bool = False) -> Any:
    """Opens a saved model of any kind, or any other classifier of sequences or of IOB tags.

    `folder` may also be a Hub id, or the folder that `clinhelpers compare` wrote. With `int8` the model runs
    faster on a CPU, and `predict` prints how many predictions that changes.
    """
    model = _open(find_checkpoint(folder), "cpu" if int8 and device == "auto" else device)
    if int8:
        model.encoder.quantize()
    return model


def _open(checkpoint: Checkpoint, device: str) -> Predictor:
    config = checkpoint.config
    if own := _OWN_HEADS.get(getattr(config, "clinhelpers_head", {}).get("kind", "")):
        return own(Encoder(checkpoint, own.AUTO_CLASS, Hardware.choose(device)), Recipe(**config.clinhelpers))
    classifies = any(name.endswith("ForSequenceClassification") for name in config.architectures or ())
    if classifies and (
        config.problem_type == "regression" or (config.num_labels == 1 and not config.problem_type)
    ):
        raise SettingError(f"{checkpoint.name} predicts a number, not a label.")
    kind = MODELS["classification" if classifies else "tagging"]
    encoder = Encoder(checkpoint, kind.AUTO_CLASS, Hardware.choose(device))
    if encoder.head_is_new or not (classifies or all(map(parse_tag, config.id2label.values()))):
        raise SettingError(
            f"{checkpoint.name} is no tagger or classifier. Fine-tune it first, with ch.finetune."
        )
    return kind(encoder, Recipe(**getattr(config, "clinhelpers", {})))
