"""Which text encoder should you use for clinical text, and how sure can you be?"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from clinhelpers.corpora.loading import load as load
    from clinhelpers.corpus import Corpus as Corpus
    from clinhelpers.errors import ClinhelpersError as ClinhelpersError
    from clinhelpers.probes.blanks import fill_mask as fill_mask
    from clinhelpers.probes.int8_loss import int8_loss as int8_loss
    from clinhelpers.probes.latency import latency as latency
    from clinhelpers.probes.masked import mlm_topk as mlm_topk
    from clinhelpers.recipe import Recipe as Recipe
    from clinhelpers.report.comparison import Comparison as Comparison
    from clinhelpers.report.evaluate import evaluate as evaluate
    from clinhelpers.report.evaluate import redraw as redraw
    from clinhelpers.report.highlight import highlight as highlight
    from clinhelpers.report.results import Results as Results
    from clinhelpers.study.probes import Probes as Probes
    from clinhelpers.study.proposals import Search as Search
    from clinhelpers.study.settings import Settings as Settings
    from clinhelpers.study.study import Study as Study
    from clinhelpers.tasks.embedding import embed as embed
    from clinhelpers.tasks.kinds import load_model as load_model
    from clinhelpers.training.finetune import finetune as finetune
    from clinhelpers.training.pretrain import pretrain as pretrain

# Imported on first use: torch takes seconds, and most commands never need it.
_HOMES = {
    "ClinhelpersError": "errors",
    "Comparison": "report.comparison",
    "Corpus": "corpus",
    "Probes": "study.probes",
    "Recipe": "recipe",
    "Results": "report.results",
    "Search": "study.proposals",
    "Settings": "study.settings",
    "Study": "study.study",
    "embed": "tasks.embedding",
    "evaluate": "report.evaluate",
    "highlight": "report.highlight",
    "finetune": "training.finetune",
    "int8_loss": "probes.int8_loss",
    "latency": "probes.latency",
    "load": "corpora.loading",
    "load_model": "tasks.kinds",
    "mlm_topk": "probes.masked",
    "fill_mask": "probes.blanks",
    "pretrain": "training.pretrain",
    "redraw": "report.evaluate",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'clinhelpers' has no attribute {name!r}")
    return getattr(import_module(f"clinhelpers.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
