"""Which fast paths a model may take. Each is tried, since a leak between sequences raises no error."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from clinhelpers.encoder.forward import Forward
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.tokenizer import Tokenizer
from clinhelpers.errors import is_out_of_memory

# Attention is the only thing that mixes tokens in these, and its reach is known.
_PACKABLE = {"bert", "camembert", "distilbert", "electra", "modernbert", "roberta", "xlm-roberta"}
_EXACT, _HALF = 1e-4, 5e-2


class PathCheck:
    """Compares a way to run a model with the stock model on a padded batch, through torch's usual kernels."""

    def __init__(self, config: Any, tokenizer: Tokenizer, context: int) -> None:
        self._config = config
        self._probe = _probe(tokenizer, min(2 * getattr(config, "local_attention", 0) + 16, context))

    def fastest(self, wanted: Forward) -> Forward:
        """The wanted way, less whatever fails the check."""
        plain = replace(wanted, flash=False, onednn=False)
        stock = replace(plain, padded_because="it is the reference")
        cause: str | None = f"{self._config.model_type} is not known to be safe to pack"
        if self._config.model_type in _PACKABLE and not getattr(self._config, "is_decoder", False):
            # Flash attention takes only some head sizes.
            for forward in [wanted, plain] if wanted.flash or wanted.onednn else [plain]:
                if not (cause := self.fault_of(forward, stock)):
                    return forward
        padded = replace(wanted, flash=False, padded_because=cause)
        return replace(padded, onednn=padded.onednn and not self.fault_of(padded, stock))

    def fault_of(self, forward: Forward, reference: Forward) -> str | None:
        """None if the two agree. The reference is the stock model, or a way that agreed with it."""
        try:
            with torch.inference_mode():
                too_large = [gap for gap, allowed in self._gaps(forward, reference) if not gap <= allowed]
        except (RuntimeError, TypeError, ValueError, IndexError) as error:
            if is_out_of_memory(error):
                raise
            return f"the packed check failed: {type(error).__name__}: {str(error).splitlines()[0]}"
        return f"packed and padded outputs differ by {too_large[0]:.1e}" if too_large else None

    def _gaps(self, forward: Forward, reference: Forward) -> Iterator[tuple[float, float]]:
        """Relative errors, each with the most that is allowed."""
        is_exact, probe = forward.hardware.precision == "fp32", self._probe
        found, expected = _hidden_states(forward, probe), _hidden_states(reference, probe)
        if is_exact:
            yield _gap(found, expected), _EXACT
        else:
            # In half precision a few of stock ModernBERT's tokens are far off too, so medians are compared.
            errors = (found - expected).norm(dim=1) / expected.norm(dim=1)
            yield from ((float(own.median()), _HALF) for own in errors.split(list(map(len, probe.sequences))))
            # Rounding could hide a leak. But other tokens in the last sequence must not move the first ones.
            *firsts, last = probe.sequences
            changed = _hidden_states(
                forward, probe._replace(sequences=[*firsts, np.full_like(last, last[1])])
            )
            yield _gap(changed[: -len(last)], found[: -len(last)]), _EXACT
        if forward.per_sequence:  # A few logits near zero round worse than hidden states do.
            short = probe.only([0, 1])
            yield _gap(forward(short), reference(short)), 10 * (_EXACT if is_exact else _HALF)


def _hidden_states(forward: Forward, part: Part) -> Tensor:
    return replace(forward, model=forward.model.base_model, per_sequence=False)(part)


def _gap(found: Tensor, expected: Tensor) -> float:
    return float((found - expected).norm() / expected.norm())


def _probe(tokenizer: Tokenizer, limit: int) -> Part:
    """A short text, a pair, and a text longer than any local attention band."""
    single, pair, long = tokenizer.single, tokenizer.pair, "pain in the left knee since a fall " * limit
    fever, cough, day, pain = tokenizer.ids(["no fever", "a cough", "on day two", long])
    texts = [(single, [fever]), (pair, [cough, day]), (single, [pain[: limit - single.size]])]
    types = [template.types(*parts)[:limit] for template, parts in texts]
    sequences = [template.ids(*parts)[:limit] for template, parts in texts]
    return Part(sequences, types if tokenizer.marks_pairs else None)
