"""Which fast paths a model may take. Each is tried, since a leak between sequences raises no error."""

from collections.abc import Iterator
from dataclasses import replace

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

    def __init__(self, wanted: Forward, tokenizer: Tokenizer, context: int) -> None:
        config = wanted.model.config
        probe = _probe(tokenizer, min(2 * getattr(config, "local_attention", 0) + 16, context))
        self._wanted, self._probes = wanted, [probe, probe.only([0, 1])]
        self._is_packable = config.model_type in _PACKABLE and not getattr(config, "is_decoder", False)
        self._expected: list[Tensor] = []

    def fastest(self) -> Forward:
        """The wanted way, less whatever fails the check."""
        wanted, plain = self._wanted, replace(self._wanted, flash=False, onednn=False)
        cause: str | None = f"{wanted.model.config.model_type} is not known to be safe to pack"
        if self._is_packable:
            # Flash attention takes only some head sizes.
            for forward in [wanted, plain] if wanted.flash or wanted.onednn else [plain]:
                if not (cause := self.fault_of(forward)):
                    return forward
        padded = replace(wanted, flash=False, padded_because=cause)
        return replace(padded, onednn=padded.onednn and not self.fault_of(padded))

    def fault_of(self, forward: Forward) -> str | None:
        tolerance = _EXACT if forward.hardware.precision == "fp32" else _HALF
        try:
            stock = replace(self._wanted, onednn=False, padded_because="it is the reference")
            self._expected = self._expected or list(self._outputs(stock))
            found = list(self._outputs(forward))
        except (RuntimeError, TypeError, ValueError, IndexError) as error:
            if is_out_of_memory(error):
                raise
            return f"the packed check failed: {type(error).__name__}: {str(error).splitlines()[0]}"
        # A few logits near zero round worse than hidden states do.
        for ours, expected, allowed in zip(found, self._expected, (tolerance, 10 * tolerance), strict=False):
            if not (gap := float((ours - expected).norm() / expected.norm())) <= allowed:
                return f"packed and padded outputs differ by {gap:.1e}"
        return None

    @torch.inference_mode()
    def _outputs(self, forward: Forward) -> Iterator[Tensor]:
        """The last hidden states and, if the head pools each sequence, its logits."""
        yield replace(forward, model=forward.model.base_model, per_sequence=False)(self._probes[0])
        if forward.per_sequence:
            yield forward(self._probes[1])


def _probe(tokenizer: Tokenizer, limit: int) -> Part:
    """A short text, a pair, and a text longer than any local attention band."""
    single, pair, long = tokenizer.single, tokenizer.pair, "pain in the left knee since a fall " * limit
    fever, cough, day, pain = tokenizer.ids(["no fever", "a cough", "on day two", long])
    texts = [(single, [fever]), (pair, [cough, day]), (single, [pain[: limit - single.size]])]
    types = [template.types(*parts)[:limit] for template, parts in texts]
    sequences = [template.ids(*parts)[:limit] for template, parts in texts]
    return Part(sequences, types if tokenizer.marks_pairs else None)
