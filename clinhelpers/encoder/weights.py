"""Loading a checkpoint's weights into a stock transformers model."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from transformers.utils import logging

from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.sparse import choose_attention_per_pass
from clinhelpers.errors import Unavailable


@contextmanager
def quiet_transformers() -> Iterator[None]:
    """Hides the report that a new head is untrained, and the bars for loading and saving."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    hook = logging.set_tqdm_hook(lambda factory, args, kwargs: factory(*args, **{**kwargs, "disable": True}))
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        logging.set_tqdm_hook(hook)


def load_weights(
    checkpoint: Checkpoint, auto_class: Any, dtype: torch.dtype = torch.float32, **options: Any
) -> tuple[Any, bool]:
    """The model, and whether any weights of its head are random because the checkpoint has none."""
    config = copy.deepcopy(checkpoint.config)
    config.update(options)
    try:
        with quiet_transformers():
            model, loading = auto_class.from_pretrained(
                checkpoint.folder,
                dtype=dtype,
                trust_remote_code=False,
                ignore_mismatched_sizes=True,
                output_loading_info=True,
                config=config,
            )
    except Exception as error:  # Each weight format has error classes of its own.
        raise Unavailable(f"{checkpoint.name} cannot be loaded: {str(error).splitlines()[0]}") from error
    unfilled = [*loading["missing_keys"], *(key for key, *_ in loading["mismatched_keys"])]
    prefix = "" if model.base_model is model else f"{model.base_model_prefix}."
    body = [key for key in unfilled if key.startswith(prefix) and "pooler" not in key]
    if body:
        raise Unavailable(
            f"{checkpoint.name} lacks {len(body)} of its encoder's weights, such as {min(body)}."
        )
    # Weights converted from TensorFlow are transposed views. The fused optimiser pairs a weight with its
    # state by position in memory, so state that was saved and restored would meet the wrong weights.
    for parameter in model.parameters():
        parameter.data = parameter.data.contiguous()
    choose_attention_per_pass(model)
    return model, bool(unfilled)
