"""Training on a CPU with a pack for each core. Gradients are added in a fixed order, so runs repeat."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor, nn

from clinhelpers.encoder.dropout import own_masks
from clinhelpers.encoder.forward import Forward
from clinhelpers.encoder.modules import body_linears, twin
from clinhelpers.encoder.pack import Part
from clinhelpers.encoder.threads import share_among_cores, side_by_side

Loss = Callable[[Tensor, Part], Tensor]
Gradients = Sequence[Tensor | None]


class _BiasAfterwards(nn.Linear):
    """In bf16, oneDNN is slower when it must add its result to the bias."""

    def forward(self, input: Tensor) -> Tensor:
        output = nn.functional.linear(input.flatten(0, -2), self.weight)
        return (output if self.bias is None else output.add_(self.bias)).unflatten(0, input.shape[:-1])


class Replicas:
    """Copies of a model in training, one for each thread, which share their weights.

    In bf16 they share one rounded copy of the linear layers, where autocast would make one for each pass.
    """

    def __init__(self, forward: Forward, count: int) -> None:
        model, dtype = forward.model, forward.hardware.dtype
        linears = [layer for *_, layer in body_linears(model)] if dtype != torch.float32 else []
        rounded = {
            id(own): nn.Parameter(torch.empty_like(own, dtype=dtype))
            for layer in linears
            for own in layer.parameters()
        }
        first = twin(model, rounded)
        for *_, layer in body_linears(first) if rounded else ():
            layer.__class__ = _BiasAfterwards
        self._forwards = [replace(forward, model=twin(first)) for _ in range(count)]
        self._exact = [own for own in model.parameters() if own.requires_grad]
        self._used = [rounded.get(id(own), own) for own in self._exact]

    def read_weights(self) -> None:
        """Refreshes the half-precision copies, if there are any. Call it after each optimiser step."""
        if self._forwards[0].hardware.dtype != torch.float32:
            self._for_each_weight(self._round)

    def backward(self, parts: Sequence[Part], loss_of: Loss) -> list[Tensor]:
        """Adds the parts' gradients to the model's, and returns their losses."""

        def differentiate(forward: Forward, job: tuple[Part, int]) -> tuple[Tensor, Gradients]:
            part, seed = job
            with own_masks(seed):
                loss = loss_of(forward(part), part)
            return loss.detach(), torch.autograd.grad(loss, self._used, allow_unused=True)

        jobs = zip(parts, torch.randint(2**62, (len(parts),)).tolist(), strict=True)
        losses, gradients = zip(*side_by_side(differentiate, self._forwards[: len(parts)], jobs), strict=True)
        self._for_each_weight(lambda number: self._add(number, [own[number] for own in gradients]))
        return list(losses)

    def _for_each_weight(self, work: Callable[[int], None]) -> None:
        @torch.no_grad()
        def work_through(share: list[int]) -> None:
            for number in share:
                work(number)

        share_among_cores(work_through, [own.numel() for own in self._exact])

    def _round(self, number: int) -> None:
        if self._used[number] is not self._exact[number]:
            self._used[number].copy_(self._exact[number])

    def _add(self, number: int, gradients: Gradients) -> None:
        weight, found = self._exact[number], [own for own in gradients if own is not None]
        if found:
            total = sum(found[1:], found[0]).to(weight.dtype)
            total = total if total.is_sparse else total.contiguous()  # As the fused optimiser expects.
            weight.grad = total if weight.grad is None else weight.grad.add_(total)
