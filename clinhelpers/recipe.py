"""Every choice about fine-tuning that can move a score."""

from typing import Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from clinhelpers.validation import Checked

Precision = Literal["auto", "fp32", "bf16", "fp16"]
Pooling = Literal["first", "mean"]


class Recipe(Checked):
    """How to fine-tune: AdamW with linear warm-up and linear decay.

    Attributes:
        batch_size: Documents per update, however many windows they need.
        warmup: The share of all updates over which the learning rate rises.
        patience: Stop after this many epochs without a better validation score.
        window: Tokens per window, special tokens included. None is the model's whole context.
        truncate: Read only the first window. What lies beyond it still counts in the score.
        head: How entities are found: by "flat" tags, or by scoring "spans", which may nest. "auto" scores
            spans if over 5% of the training spans overlap another.
        pieces: Train on "all" pieces of a word or on its "first". The first gives the tag either way.
        precision: "auto" is bf16 or fp16 on hardware that gains from it, and fp32 elsewhere. On a CPU it is
            the precision of training, and the fine-tuned model predicts in fp32.
        pack_tokens: Tokens per forward pass. A larger batch is split and its gradient accumulated, so
            this bounds memory and leaves the update alone. None suits the device.
        attention: "auto" is flash attention on GPUs that have it, and "sdpa" never is.
        candidates: For linking, how many retrieved terms the encoder reranks.
        frozen: Classify or tag by a linear probe on the encoder's vectors, in place of fine-tuning.
        pooling: A text's vector, for a probe and for retrieval: the "mean" of its tokens', or the "first".
            None is a sentence-transformers checkpoint's own pooling, and otherwise the mean.
    """

    epochs: PositiveInt = 3
    learning_rate: PositiveFloat = 5e-5
    batch_size: PositiveInt = 32
    warmup: float = Field(default=0.1, ge=0, lt=1)
    weight_decay: float = Field(default=0.01, ge=0)
    adam_epsilon: PositiveFloat = 1e-8
    max_grad_norm: PositiveFloat = 1.0
    patience: PositiveInt | None = None
    window: int | None = Field(default=None, ge=8)
    truncate: bool = False
    head: Literal["auto", "flat", "spans"] = "auto"
    pieces: Literal["all", "first"] = "all"
    precision: Precision = "auto"
    pack_tokens: PositiveInt | None = None
    attention: Literal["auto", "sdpa"] = "auto"
    candidates: PositiveInt = 20
    frozen: bool = False
    pooling: Pooling | None = None

    @classmethod
    def of(cls, given: "Recipe | dict[str, Any] | None") -> "Recipe":
        return given if isinstance(given, Recipe) else cls(**given or {})
