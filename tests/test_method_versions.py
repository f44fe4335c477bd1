"""A run's key stands for its numbers, so a change that moves them must also change the key.

Tiny runs of every kind are compared with the numbers in pinned_runs.json. If one has moved, raise
METHOD_VERSION in its task's file, or ENGINE_VERSION in encoder/version.py. Then pin the new keys:

    python tests/test_method_versions.py

That command never changes the numbers of a key that is already pinned.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
import torch
import transformers as tf

import clinhelpers as ch
from clinhelpers.encoder.version import ENGINE_VERSION
from clinhelpers.probes import masked
from clinhelpers.study.store import Store, make_key
from clinhelpers.tasks.kinds import BASELINES, FROZEN, MODELS
from clinhelpers.tasks.masked import MaskedModel

PINS = Path(__file__).with_name("pinned_runs.json")
# Ten times the largest gap between AVX-512, AVX2 and scalar kernels. Triples train longer, so theirs grows.
TOLERANCE, WIDER = 2e-6, {"triples": 2e-5}
RECIPE = {"epochs": 2, "batch_size": 4, "learning_rate": 1e-3, "precision": "fp32"}
SIZE = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
IDS = {"pad_token_id": 0, "cls_token_id": 2, "bos_token_id": 2, "sep_token_id": 3, "eos_token_id": 3}
CONFIGS = {
    "bert": lambda: tf.BertConfig(**SIZE),
    "chinese-bert": lambda: tf.BertConfig(**SIZE),
    "sentence-bert": lambda: tf.BertConfig(**SIZE),
    "modernbert": lambda: tf.ModernBertConfig(**SIZE, **IDS, local_attention=16, mlp_dropout=0.1),
    "deberta": lambda: tf.DebertaV2Config(**SIZE, relative_attention=True),
}
# The corpus, the checkpoint and the changes to the recipe. The baselines run beside each.
CASES = {
    "tagging sentences": ("sample-conll", "bert", {"learning_rate": 3e-4}),
    "tagging long notes": ("sample-pubtator", "bert", {"window": 300}),
    "tagging with local attention": ("sample-conll", "modernbert", {}),
    "tagging padded batches": ("sample-conll", "deberta", {}),
    "spans": ("sample-conll", "bert", {"head": "spans", "learning_rate": 3e-5}),
    "one label": ("sample-rct", "bert", {}),
    "several labels": ("sample-phenotype", "bert", {"window": 128}),
    "pairs": ("sample-kuake-qqr", "chinese-bert", {}),
    "triples": ("sample-cmeie", "chinese-bert", {"epochs": 10, "learning_rate": 1e-2}),
    "linking": ("sample-chip-cdn", "chinese-bert", {"candidates": 4}),
    "frozen tagging": ("sample-conll", "bert", {"frozen": True}),
    "frozen classification": ("sample-rct", "bert", {"frozen": True}),
    "retrieval": ("sample-patients", "bert", {"window": 128}),
    "retrieval with prompts": ("sample-patients", "sentence-bert", {}),
    "masked words": ("sample-notes", "bert", {"window": 128}),
}


def build_checkpoint(family, folder):
    """Its weights and vocabulary depend neither on a library's way to initialise nor on the corpora."""
    letters = [chr(code) for code in range(33, 127)]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    if family == "chinese-bert":
        tokens += map(chr, range(0x4E00, 0x9FA6))
    tf.BertTokenizer({token: n for n, token in enumerate(tokens)}, do_lower_case=False).save_pretrained(
        folder
    )
    (config := CONFIGS[family]()).vocab_size = len(tokens)
    model, random = tf.AutoModelForMaskedLM.from_config(config), np.random.RandomState(0)
    for name, weight in sorted(model.named_parameters()):
        is_scale = weight.ndim == 1 and name.endswith("weight")
        weight.data = torch.tensor(random.uniform(-0.3, 0.3, weight.shape) + is_scale, dtype=torch.float32)
    model.save_pretrained(folder)
    if family == "sentence-bert":
        steps = {"Transformer": "", "Pooling": "1_Pooling", "Normalize": "2_Normalize"}
        (folder / "1_Pooling").mkdir()
        for name, content in {
            "modules.json": [
                {"type": f"sentence_transformers.{kind}", "path": steps[kind]} for kind in steps
            ],
            "1_Pooling/config.json": {"pooling_mode": ["cls", "mean"], "include_prompt": False},
            "sentence_bert_config.json": {"max_seq_length": 100},
            "config_sentence_transformers.json": {"prompts": {"query": "query: ", "document": "note: "}},
        }.items():
            (folder / name).write_text(json.dumps(content))
    return folder


def run_case(case, folder):
    """For each of its runs, by title: all that its key is made of except the checkpoint, and its numbers."""
    corpus, family, changes = CASES[case]
    checkpoint, recipe = build_checkpoint(family, folder / "model"), RECIPE | changes
    if case == "masked words":
        return {case: run_masked(corpus, checkpoint, recipe)}
    options = {
        "seeds": 1,
        "train_documents": 24,
        "validation_documents": 8,
        "device": "cpu",
        "executor": "here",
    }
    results = ch.evaluate(corpus, checkpoint, recipe=recipe, runs_dir=folder / "runs", **options)
    found = {}
    for entry in results.manifest.entries:
        assert entry.runs, entry.unavailable
        run = Store(folder / "runs")[entry.runs[0]]
        settings = {name: value for name, value in run.record["settings"].items() if name != "checkpoint"}
        found[f"{corpus}, {entry.model}" if "baseline" in settings else case] = settings, numbers_of(run)
    return found


def numbers_of(run):
    """Scores are summarised without their order, which rounding can change where two are nearly equal."""
    numbers = {"loss": [epoch["loss"] for epoch in run.record.get("epochs", ())], "validation": run.curve}
    for kind in (name.removeprefix("test.") for name in run.record["tables"] if name.startswith("test.")):
        table = run.table("test", kind)
        if kind == "counts":
            numbers["counts"] = table.drop(columns=["group", "label"]).mean().tolist()
        for column in {"score", "scores"} & set(table):
            scores = np.hstack([np.empty(0), *table[column]])
            if len(scores := scores[~np.isnan(scores)]):
                numbers["scores"] = [scores.mean(), *np.quantile(scores, [0, 0.25, 0.5, 0.75, 1])]
    assert "scores" in numbers, f"{run.record['title']} predicts nothing, so its decoding is not tested."
    return numbers


def run_masked(corpus, checkpoint, recipe):
    texts = list(ch.load(corpus)["all"]["text"])[:12]
    ch.pretrain(checkpoint, texts[:8], recipe=recipe, device="cpu").save(
        adapted := checkpoint.with_name("new")
    )
    options = {"device": "cpu", "precision": "fp32"}
    numbers = {"vector": ch.embed(adapted, texts[-1], **options).tolist()}
    for masking in ("tokens", "80-10-10", "words"):
        numbers[masking] = ch.mlm_topk(adapted, texts[8:], masking=masking, **options)["accuracy"].tolist()
    versions = {
        "method": [masked.METHOD_VERSION, MaskedModel.METHOD_VERSION],
        "engine_version": ENGINE_VERSION,
    }
    return {"texts": texts, "recipe": recipe, **versions}, numbers


def agree(title, numbers, pinned):
    tolerance = WIDER.get(title, TOLERANCE)
    return numbers.keys() == pinned.keys() and all(
        numbers[name] == pytest.approx(pinned[name], rel=tolerance, abs=tolerance) for name in pinned
    )


def pin(pins, runs):
    """Adds the keys that are new, and returns the titles of runs whose pinned numbers have moved."""
    moved = []
    for title, (settings, numbers) in runs.items():
        rounded = {name: [float(f"{value:.9g}") for value in values] for name, values in numbers.items()}
        versions = {name: settings[name] for name in ("method", "engine_version") if name in settings}
        pinned = pins.setdefault(f"{title}: {make_key(settings)}", {**versions, "numbers": rounded})
        if not agree(title, numbers, pinned["numbers"]):
            moved.append(title)
    return moved


@pytest.mark.parametrize("case", CASES)
def test_numbers_do_not_move_under_the_same_key(case, tmp_path):
    pins = json.loads(PINS.read_text())
    for title, (settings, numbers) in run_case(case, tmp_path).items():
        pinned = pins.get(f"{title}: {make_key(settings)}")
        assert pinned, f"{title} has a new key. Pin it: python tests/test_method_versions.py"
        assert agree(title, numbers, pinned["numbers"]), (
            f"{title} moved under the same key. Raise its METHOD_VERSION, or ENGINE_VERSION, and pin it.\n"
            f"pinned: {pinned['numbers']}\nnow: {numbers}"
        )


def test_every_kind_of_task_has_a_case():
    tasks = {(ch.load(corpus).task, "frozen" in changes) for corpus, _, changes in CASES.values()}
    assert {task for task, _ in tasks} >= {*MODELS, *BASELINES}
    assert {task for task, frozen in tasks if frozen or task not in MODELS} >= set(FROZEN)


def test_pinning_adds_a_new_version_and_never_changes_an_old_one():
    pins = {}
    assert pin(pins, {"run": ({"method": 1}, {"loss": [1.0]})}) == []
    assert pin(pins, {"run": ({"method": 1}, {"loss": [1.001]})}) == ["run"]
    assert pin(pins, {"run": ({"method": 2}, {"loss": [1.001]})}) == []
    assert [pinned["numbers"]["loss"] for pinned in pins.values()] == [[1.0], [1.001]]


if __name__ == "__main__":
    pins, moved = json.loads(PINS.read_text()), []
    before = len(pins)
    for case in CASES:
        with tempfile.TemporaryDirectory() as folder:
            moved += pin(pins, run_case(case, Path(folder)))
    if moved:
        sys.exit(f"Nothing was pinned. Raise the version of what moved under an old key: {'; '.join(moved)}")
    lines = (f"{json.dumps(name)}: {json.dumps(pinned)}" for name, pinned in sorted(pins.items()))
    PINS.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"Pinned {len(pins) - before} new runs.")
