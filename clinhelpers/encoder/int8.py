"""Linear layers in 8-bit integers, by ONNX Runtime. All else stays in torch and in fp32."""

import copy
import os
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from clinhelpers.encoder.cpu import has_vnni
from clinhelpers.encoder.forward import Forward
from clinhelpers.encoder.modules import body_linears
from clinhelpers.encoder.outliers import roundable_layers
from clinhelpers.encoder.tokenizer import Tokenizer
from clinhelpers.errors import Unavailable

_GRAPH = """
<ir_version: 9, opset_import: ["": 17, "com.microsoft": 1]>
product (float[n, k] x) => (float[n, m] y, float[n] step, float[n] low)
<float zero = {0}, float one = {1}, float levels = {255}, float tiny = {1e-30}> {
    lowest = ReduceMin <axes = [1], keepdims = 0> (x)
    highest = ReduceMax <axes = [1], keepdims = 0> (x)
    bottom = Min(lowest, zero)
    top = Max(highest, tiny)
    span = Sub(top, bottom)
    step = Div(span, levels)
    steps = Div(bottom, step)
    shift = Round(steps)
    low = Mul(shift, step)
    above = Neg(shift)
    origin = Cast <to = 2> (above)
    rounded = QuantizeLinear <axis = 0> (x, step, origin)
    y = com.microsoft.MatMulIntegerToFloat(rounded, weights, one, scales)
}
"""


def quantize(exact: Forward, tokenizer: Tokenizer) -> Forward:
    """A copy in int8. The head, the pooler and any layers before massive activations stay in fp32."""
    rounded = exact.twin()
    roundable = roundable_layers(rounded, tokenizer)
    for parent, name, layer in body_linears(rounded.model):
        if layer in roundable:
            setattr(parent, name, Int8Linear(layer))
    return rounded


class Int8Linear(nn.Module):
    """Each token has a range of its own, so a text's output does not depend on the others in its pack."""

    def __init__(self, exact: nn.Linear) -> None:
        super().__init__()
        weight, self.out_features = exact.weight.detach(), exact.out_features
        # Without VNNI, x86 adds two products in 16 bits, which larger weights could overflow.
        scales = weight.abs().amax(1).clamp(min=1e-30) / (127 if has_vnni() else 64)
        rounded = (weight / scales[:, None]).round_()
        bias = torch.zeros_like(scales) if exact.bias is None else exact.bias.detach()
        self._offsets = torch.stack([rounded.sum(1) * scales, bias])
        self._session = _open(weights=rounded.T.to(torch.int8).numpy(), scales=scales.numpy())

    def __deepcopy__(self, _: Any) -> Self:
        """Threads share the session."""
        return copy.copy(self)

    def forward(self, states: Tensor) -> Tensor:
        rows = states.detach().flatten(0, -2).contiguous().numpy()
        product, step, low = map(torch.from_numpy, self._session.run(None, {"x": rows}))
        product.mul_(step[:, None]).addmm_(torch.column_stack([low, torch.ones_like(low)]), self._offsets)
        return product.view(*states.shape[:-1], self.out_features)


def _open(**constants: np.ndarray) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Otherwise it reports to its makers from the import on.
    try:
        import onnx
        import onnxruntime
    except ImportError:
        raise Unavailable('int8 needs ONNX Runtime. In the clone, run: pip install ".[int8]"') from None
    onnxruntime.disable_telemetry_events()  # For a process that had imported it before.
    model = onnx.parser.parse_model(_GRAPH)
    model.graph.initializer.extend(onnx.numpy_helper.from_array(own, name) for name, own in constants.items())
    options = onnxruntime.SessionOptions()
    # Its own threads would fight torch's for the cores, and each layer's arena would keep its peak.
    options.intra_op_num_threads, options.enable_cpu_mem_arena = 1, False
    return onnxruntime.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
