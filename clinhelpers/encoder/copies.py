"""The copies of a model that inference runs on: one for each thread, with the fastest linear layers."""

from clinhelpers.encoder.check import PathCheck
from clinhelpers.encoder.cpu import has_bf16
from clinhelpers.encoder.forward import Forward
from clinhelpers.encoder.int8 import quantize
from clinhelpers.encoder.prepacked import prepack, weights_version
from clinhelpers.encoder.tokenizer import Tokenizer

_TOKENS_TO_PREPACK = 2048  # Fewer would not repay the time that it takes.


class Copies:
    def __init__(self, forward: Forward, check: PathCheck) -> None:
        self._check, self._stock = check, [forward]
        self._int8, self._prepacked = list[Forward](), list[Forward]()
        self._prepacked_version = list[tuple[int, int]]()

    def quantize(self, tokenizer: Tokenizer) -> None:
        self._int8 = [quantize(self._stock[0], tokenizer)]

    def take(self, threads: int, tokens: int, int8: bool) -> list[Forward]:
        """A copy for each thread, for this many tokens in all."""
        if int8:
            copies = self._int8
        elif self._gains_from_prepacking(tokens):
            copies = self._prepack()
        else:
            copies = self._stock
        copies += [copies[0].twin() for _ in range(threads - len(copies))]
        return copies[:threads]

    def forget_weights(self) -> None:
        """Drops the prepacked weights before training, which may change the originals unnoticed."""
        self._prepacked, self._prepacked_version = [], []

    def _gains_from_prepacking(self, tokens: int) -> bool:
        forward = self._stock[0]
        precisions = {"fp32": forward.onednn, "bf16": forward.hardware.on_cpu and has_bf16()}
        uses_onednn = precisions.get(forward.hardware.precision, False)
        return uses_onednn and not forward.padded_because and tokens >= _TOKENS_TO_PREPACK

    def _prepack(self) -> list[Forward]:
        if self._prepacked_version != (version := weights_version(self._stock[0].model)):
            self._prepacked, self._prepacked_version = self._stock, version
            try:
                prepacked = prepack(self._stock[0])
            except (AttributeError, RuntimeError):  # Another version of torch may lack the operators.
                return self._prepacked
            if not self._check.fault_of(prepacked, self._stock[0]):
                self._prepacked = [prepacked]
        return self._prepacked
