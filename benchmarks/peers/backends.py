"""Times the faster options of sentence-transformers. inference.py runs it in the peers' environment."""

import json
import os
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

# ONNX Runtime, OpenVINO and NNCF report to their makers unless these are set before they are imported.
os.environ.update(ORT_DISABLE_TELEMETRY="1", CI="true", NNCF_CI="1", HF_HUB_OFFLINE="1")

import sentence_transformers as st
import torch
from optimum.intel import OVQuantizationConfig


def options(job: dict, scratch: Path) -> Iterator[tuple[str, st.SentenceTransformer]]:
    def load(folder: object, backend: str = "torch", **model: object) -> st.SentenceTransformer:
        return st.SentenceTransformer(str(folder), device="cpu", backend=backend, model_kwargs=model)

    if job["bf16"]:
        yield "bf16", load(job["folder"], dtype=torch.bfloat16)
    yield "ONNX", (model := load(job["folder"], "onnx"))
    model.save(folder := str(scratch / "onnx"))
    kind = "avx512_vnni" if torch.backends.cpu.get_cpu_capability() == "AVX512" else "avx2"
    st.export_dynamic_quantized_onnx_model(model, kind, folder, file_suffix="int8")
    yield "ONNX int8", load(folder, "onnx", file_name="onnx/model_int8.onnx")
    yield "OpenVINO", (model := load(job["folder"], "openvino"))
    model.save(folder := str(scratch / "openvino"))
    (texts := scratch / "calibration").mkdir()
    (texts / "train.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in job["calibration"]))
    config = OVQuantizationConfig(num_samples=len(job["calibration"]))
    st.export_static_quantized_openvino_model(model, config, folder, str(texts), "default", "train", "text")
    yield "OpenVINO int8", load(folder, "openvino", file_name="openvino/openvino_model_qint8_quantized.xml")


def median_seconds(model: st.SentenceTransformer, texts: list[str], repeats: int) -> float:
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        model.encode(texts)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds)


def main(path: Path) -> None:
    job = json.loads(path.read_text())
    seconds = [{} for _ in job["inputs"]]
    for name, model in options(job, path.parent):
        model.max_seq_length = job["window"]
        for found, texts in zip(seconds, job["inputs"], strict=True):
            found[name] = median_seconds(model, texts, job["repeats"])
    path.with_name("seconds.json").write_text(json.dumps(seconds))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
