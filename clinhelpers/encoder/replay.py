"""Replaying the encoder's forward and backward passes as CUDA graphs.

A batch of sentences is a thousand kernels of a few microseconds each, and Python launches them slower than
the GPU runs them. Heads and losses stay outside the graphs, so every task gains.
"""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from clinhelpers.encoder.attention import FlashBoundaries
from clinhelpers.encoder.device import Hardware
from clinhelpers.encoder.pack import Arrays, round_up

Tensors = dict[str, Tensor]


class Recording(NamedTuple):
    """The two graphs for one shape of pack, and the memory that they read and write."""

    forward: torch.cuda.CUDAGraph
    backward: torch.cuda.CUDAGraph
    inputs: Tensors
    output: Any
    output_gradient: Tensor
    gradients: list[Tensor]


class Replay:
    """Its backward pass overwrites the gradients of the one before, so it takes a batch's first pack only."""

    def __init__(self, body: nn.Module, hardware: Hardware) -> None:
        self._body, self._hardware, self._pool = body, hardware, torch.cuda.graph_pool_handle()
        self._weights: Tensors = {name: own for name, own in body.named_parameters() if "pooler" not in name}
        linear = {own for part in body.modules() if isinstance(part, nn.Linear) for own in part.parameters()}
        # Autocast would spend a kernel on each of these and on each gradient. They are cast all at once.
        self._halved = [name for name, own in self._weights.items() if own in linear]
        self._stand_ins = {
            name: own.detach().to(hardware.dtype if own in linear else own.dtype).requires_grad_()
            for name, own in self._weights.items()
        }
        self._gradients = {name: torch.empty_like(own) for name, own in self._weights.items()}
        self._recordings: dict[tuple, Recording] = {}

    def __call__(self, pack: Arrays) -> Any:
        """What the body returns for the pack. Packed attention must be on."""
        rounded, longest = round_up(pack)
        shape = longest, *((name, array.shape) for name, array in rounded.items())
        if shape not in self._recordings:
            self._recordings[shape] = self._record(rounded, longest)
        recording = self._recordings[shape]
        for name, array in rounded.items():
            self._hardware.send(array, into=recording.inputs[name])
        states = _Replayed.apply(recording, *self._weights.values())[:, : pack["input_ids"].size]
        return type(recording.output)(**{**recording.output, "last_hidden_state": states})

    def _record(self, pack: Arrays, longest: int) -> Recording:
        inputs = {name: self._hardware.send(array) for name, array in pack.items()}
        with _aside(self._hardware.device):
            if not self._recordings:  # Libraries set themselves up on first use, which cannot be recorded.
                with self._hardware.seeded(0):
                    states = self._forward(inputs, longest)[0]
                    self._backward(states, torch.zeros_like(states))
            with _graph(self._pool) as forward:
                output = self._forward(inputs, longest)
                gradient = torch.empty_like(output[0])
            with _graph(self._pool) as backward:
                self._backward(output[0], gradient)
        output = type(output)(**{name: states.detach() for name, states in output.items()})
        return Recording(forward, backward, inputs, output, gradient, list(self._gradients.values()))

    def _forward(self, inputs: Tensors, longest: int) -> Any:
        _copy(self._halved, self._weights, self._stand_ins)
        arguments: dict[str, Any] = dict(inputs)
        arguments["boundaries"] = FlashBoundaries(arguments.pop("offsets"), longest)
        with torch.autocast("cuda", self._hardware.dtype, cache_enabled=False):
            return torch.func.functional_call(self._body, self._stand_ins, (), arguments)

    def _backward(self, states: Tensor, gradient: Tensor) -> None:
        with torch.autocast("cuda", enabled=False):
            found = torch.autograd.grad(states, list(self._stand_ins.values()), gradient)
        gradients = dict(zip(self._stand_ins, found, strict=True))
        _copy(self._halved, gradients, self._gradients)
        _copy([name for name in gradients if name not in self._halved], gradients, self._gradients)


class _Replayed(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, recording: Recording, *weights: Tensor) -> Tensor:
        context.recording = recording
        recording.forward.replay()
        return recording.output[0].detach()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        recording = context.recording
        recording.output_gradient.copy_(gradient)
        recording.backward.replay()
        return None, *(own.detach() for own in recording.gradients)  # Autograd keeps these without a copy.


@torch.no_grad()
def _copy(names: list[str], source: Tensors, target: Tensors) -> None:
    torch._foreach_copy_([target[name] for name in names], [source[name] for name in names])


@contextmanager
def _graph(pool: Any) -> Iterator[torch.cuda.CUDAGraph]:
    """Not torch.cuda.graph(), which first waits for the GPU and empties the allocator's cache."""
    graph, was_collecting = torch.cuda.CUDAGraph(), gc.isenabled()
    graph.capture_begin(pool, capture_error_mode="thread_local")
    gc.disable()  # Freeing an earlier run's graphs now would spoil this one.
    try:
        yield graph
    finally:
        if was_collecting:
            gc.enable()
        graph.capture_end()


@contextmanager
def _aside(device: torch.device) -> Iterator[None]:
    """Recording needs a stream of its own."""
    main, side = torch.cuda.current_stream(device), _recording_stream(device)
    side.wait_stream(main)
    with torch.cuda.stream(side):
        yield
    main.wait_stream(side)


@cache
def _recording_stream(device: torch.device) -> torch.cuda.Stream:
    return torch.cuda.Stream(device)  # Shared, because cuBLAS keeps a workspace per stream for good.
