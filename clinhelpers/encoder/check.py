"""Whether a model may run packed. It is tried, since a leak between sequences raises no error."""

from dataclasses import replace

import torch

from clinhelpers.encoder.forward import Forward
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.tokenizer import Tokenizer
from clinhelpers.errors import is_out_of_memory

# Attention is the only thing that mixes tokens in these, and its reach is known.
_PACKABLE = {"bert", "camembert", "distilbert", "electra", "modernbert", "roberta", "xlm-roberta"}


def why_not_packed(forward: Forward, tokenizer: Tokenizer, context: int) -> str | None:
    config = forward.model.config
    if config.model_type not in _PACKABLE or getattr(config, "is_decoder", False):
        return f"{config.model_type} is not known to be safe to pack"
    tolerance = 1e-4 if forward.hardware.precision == "fp32" else 3e-2
    probe = _probe(tokenizer, min(2 * getattr(config, "local_attention", 0) + 16, context))
    checks = [(replace(forward, model=forward.model.base_model, per_sequence=False), probe, tolerance)]
    if forward.per_sequence:  # A few logits near zero round worse than hidden states do.
        checks.append((forward, probe.only([0, 1]), 10 * tolerance))
    for own, part, allowed in checks:
        try:
            with torch.inference_mode():
                padded, packed = own.padded(part), own.packed(part)
                gap = float((packed - padded).norm() / padded.norm())
        except (RuntimeError, TypeError, ValueError, IndexError) as error:
            if is_out_of_memory(error):
                raise
            return f"the packed check failed: {type(error).__name__}: {str(error).splitlines()[0]}"
        if not gap <= allowed:
            return f"packed and padded outputs differ by {gap:.1e}"
    return None


def _probe(tokenizer: Tokenizer, limit: int) -> Part:
    """A short text, a pair, and a text longer than any local attention band."""
    single, pair, long = tokenizer.single, tokenizer.pair, "pain in the left knee since a fall " * limit
    fever, cough, day, pain = tokenizer.ids(["no fever", "a cough", "on day two", long])
    texts = [(single, [fever]), (pair, [cough, day]), (single, [pain[: limit - single.size]])]
    types = [template.types(*parts)[:limit] for template, parts in texts]
    sequences = [template.ids(*parts)[:limit] for template, parts in texts]
    return Part(sequences, types if tokenizer.marks_pairs else None)
