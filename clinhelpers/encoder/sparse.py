"""Longformer and BigBird, whose sparse attention works on blocks of tokens.

Both pad their input to whole blocks. Stock BigBird also gives a text an output that depends on other texts:

- After one batch that is too short for sparse attention, it uses dense attention for good.
- The longest text of a batch decides between the two for all of them.
- Every token attends to the batch's last block, which is only padding for a shorter text.

Here each text gets the output that a freshly loaded model gives it alone.
"""

from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from clinhelpers.encoder.pack import Part

_SPARSE, _DENSE = "block_sparse", "original_full"


def padded_length(config: Any, length: int) -> int:
    """How many positions the model computes for a sequence of this length."""
    block = 1
    if config.model_type == "longformer":
        block = int(np.max(config.attention_window))  # It may be a list, with a window for each layer.
    elif _attention_for(config, length) == _SPARSE:
        block = config.block_size
    return -(-length // block) * block


def run_independently(
    padded: Callable[[Part], Tensor], config: Any, part: Part, per_sequence: bool
) -> Tensor:
    """The output of `padded(part)`, from batches in which no sequence changes the output of another."""
    batches = defaultdict(list)
    for row, ids in enumerate(part.sequences):
        is_sparse = _attention_for(config, len(ids)) == _SPARSE
        batches[padded_length(config, len(ids)) if is_sparse else None].append(row)
    if len(batches) == 1:
        return padded(part)
    sizes = [1 if per_sequence else len(positions) for positions in part.picked or part.sequences]
    outputs: dict[int, Tensor] = {}
    for rows in batches.values():
        outputs |= zip(rows, padded(part.only(rows)).split([sizes[row] for row in rows]), strict=True)
    return torch.cat([outputs[row] for row in sorted(outputs)])


def choose_attention_per_pass(model: Any) -> None:
    """Makes a BigBird choose sparse or dense attention by the width of each input."""
    if not _is_sparse_bigbird(model.config):
        return
    body = model.base_model
    body.register_forward_pre_hook(_choose_masks, with_kwargs=True)
    for number, layer in enumerate(body.encoder.layer):
        attention, sparse = layer.attention, layer.attention.self
        with torch.random.fork_rng(devices=[]):  # It draws weights, only to replace them.
            attention.set_attention_type(_DENSE, layer_idx=number)
        # A dict keeps the idle module out of the model's tree, so that saving sees each weight once.
        attention.modules_by_type = {_SPARSE: sparse, _DENSE: attention.self}
        # Each layer chooses for itself, because gradient checkpointing runs it again after other passes.
        attention.register_forward_pre_hook(_choose_module)


def _choose_masks(body: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> None:
    given = (*arguments[:1], keywords.get("input_ids"), keywords.get("inputs_embeds"))
    width = next(tensor for tensor in given if tensor is not None).shape[1]
    body.attention_type = _attention_for(body.config, width)


def _choose_module(attention: Any, arguments: tuple[Any, ...]) -> None:
    wanted = _attention_for(attention.config, arguments[0].shape[1])
    if wanted != attention.attention_type:
        module, current = attention.modules_by_type[wanted], attention.self
        module.query, module.key, module.value = current.query, current.key, current.value
        attention.self, attention.attention_type = module.train(current.training), wanted


def _attention_for(config: Any, length: int) -> str:
    """Sparse attention needs more than its two global, three sliding and twice its random blocks."""
    if _is_sparse_bigbird(config) and length > (5 + 2 * config.num_random_blocks) * config.block_size:
        return _SPARSE
    return _DENSE


def _is_sparse_bigbird(config: Any) -> bool:
    return config.model_type == "big_bird" and config.attention_type == _SPARSE
