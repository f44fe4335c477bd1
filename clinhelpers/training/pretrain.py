"""Continued masked-language training."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field, NonNegativeInt

from clinhelpers.document import Document
from clinhelpers.encoder.checkpoint import Checkpoint, find_checkpoint
from clinhelpers.errors import SettingError
from clinhelpers.paths import PathLike
from clinhelpers.recipe import Recipe
from clinhelpers.tasks.exposure import digests
from clinhelpers.tasks.masked import FALLING, MaskedModel
from clinhelpers.tasks.masking import Rate
from clinhelpers.training.loop import Epoch, fit
from clinhelpers.training.snapshot import Snapshot
from clinhelpers.training.texts import Texts, training_texts
from clinhelpers.validation import Checked


class Adaptation(Checked):
    recipe: Recipe = Recipe()
    rate: list[Rate] = Field(default=list(FALLING), min_length=1, max_length=2)
    seed: NonNegativeInt = 0


def pretrain(
    model: PathLike,
    texts: Texts,
    *,
    recipe: Recipe | dict[str, Any] | None = None,
    rate: float | Sequence[float] = FALLING,
    seed: int = 0,
    device: str = "auto",
) -> MaskedModel:
    """Trains a checkpoint further on restoring masked pieces. Save the result, and use its folder as a model.

    Args:
        texts: A list, which is used whole, or a corpus, whose validation and test documents are left out.
        rate: The share of pieces to mask: fixed, or at the first and at the last update.
    """
    plan = Adaptation(recipe=Recipe.of(recipe), rate=np.ravel(rate).tolist(), seed=seed)
    return adapt(find_checkpoint(model), training_texts(texts), plan, device)[0]


def adapt(
    checkpoint: Checkpoint,
    documents: Sequence[Document],
    plan: Adaptation,
    device: str,
    snapshot: Snapshot | None = None,
) -> tuple[MaskedModel, list[Epoch]]:
    if plan.recipe.patience or plan.recipe.frozen:
        raise SettingError(
            "Pre-training updates all weights and reads no validation data: drop patience and frozen."
        )
    model = MaskedModel.pretrained(checkpoint, plan.recipe, device)
    model.rates = (plan.rate[0], plan.rate[-1])
    model.adapted_on |= digests(row.text for row in documents)
    if not (examples := [example for example in model.encode(documents) if example.windows]):
        raise SettingError("There is no text to train on.")
    return model, fit(model, examples, plan.seed, name=f"Adapting {checkpoint.name}", snapshot=snapshot)
