"""Fine-tuning and prediction on a CPU, side by side with stock transformers. Run it on a quiet machine.

Each timing has a fresh process, so that peak memory is its own, and the contenders take turns.
"""

import argparse
import contextlib
import io
import multiprocessing
import resource
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import torch
import transformers
from contenders import CONTENDERS, Job

import clinhelpers as ch
from clinhelpers.study.splits import make_splits

SMALL, BASE = "sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-cased"
# Work, model, corpus, sentences, repeats. Trainer sorts larger blocks of a larger corpus, and so pads less.
CASES = [
    ("fine-tune", SMALL, "ncbi-disease", 960, 3),
    ("fine-tune", SMALL, "bc5cdr-chem", 2400, 1),
    ("fine-tune", BASE, "ncbi-disease", 128, 1),
    ("predict", SMALL, "ncbi-disease", 1000, 3),
    ("predict", BASE, "ncbi-disease", 320, 1),
    ("predict", BASE, "bc5cdr-chem", 320, 1),
]


def make_job(model: str, corpus: ch.Corpus, sentences: int) -> Job:
    sample = make_splits(corpus).capped(sentences, None).train
    return Job(model, ch.Corpus.from_documents(corpus.name, {"train": sample}))


def measure(kind: str, contender: str, job: Job) -> tuple[float, float]:
    """Seconds, and the process's peak memory in GB."""
    transformers.logging.set_verbosity_error()
    prepare = CONTENDERS[kind][contender]
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        prepare(Job(job.model, ch.Corpus.from_documents("warm-up", {"train": warm_up_rows(job)})))()
        work = prepare(job)
        started = time.perf_counter()
        work()
        seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)


def warm_up_rows(job: Job) -> list:
    """One sentence, which gets lazy imports and the first read of the weights out of the timing."""
    return [next(row for row in job.corpus.documents("train") if row.spans)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--case", nargs=5, action="append", metavar=("WORK", "MODEL", "CORPUS", "SENTENCES", "REPEATS")
    )
    options = parser.parse_args()
    versions = f"torch {torch.__version__}, transformers {transformers.__version__}"
    print(f"{versions}, {torch.get_num_threads()} threads\n")
    print("| Work | Model | Sentences | Contender | Seconds (range) | Ours is faster by | Peak memory (GB) |")
    print("|---|---|---|---|---|---|---|")
    for kind, model, corpus, sentences, repeats in options.case or CASES:
        job = make_job(model, ch.load(corpus), int(sentences))
        timings: dict[str, list[tuple[float, float]]] = {name: [] for name in CONTENDERS[kind]}
        for name in list(timings) * int(repeats):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                timings[name].append(process.submit(measure, kind, name, job).result())
        ours = statistics.median(seconds for seconds, _ in timings["clinhelpers"])
        for name, own in timings.items():
            seconds, memory = zip(*own, strict=True)
            median = statistics.median(seconds)
            ratio = "" if name == "clinhelpers" else f"{median / ours:.2f}x"
            cells = [kind, model.split("/")[-1], f"{len(job.texts)} of {corpus}", name]
            spread = f"{min(seconds):.1f} to {max(seconds):.1f}" if len(own) > 1 else "one run"
            cells += [f"{median:.1f} ({spread})", ratio, f"{max(memory):.2f}"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
