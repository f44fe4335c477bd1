"""How a text becomes one vector: as a sentence-transformers checkpoint says, unless the caller chooses."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from clinhelpers.encoder.checkpoint import Checkpoint
from clinhelpers.encoder.module_files import Module, read_settings
from clinhelpers.errors import SettingError, Unavailable
from clinhelpers.recipe import Recipe

# Our name of each pooling, then sentence-transformers' name and its older flag, in the order of those flags.
_POOLINGS = [
    ("first", "cls", "pooling_mode_cls_token"),
    ("max", "max", "pooling_mode_max_tokens"),
    ("mean", "mean", "pooling_mode_mean_tokens"),
    ("mean-sqrt", "mean_sqrt_len_tokens", "pooling_mode_mean_sqrt_len_tokens"),
    ("weighted-mean", "weightedmean", "pooling_mode_weightedmean_tokens"),
    ("last", "lasttoken", "pooling_mode_lasttoken"),
]
_LAYERS = {"Dense", "LayerNorm", "Normalize"}


@dataclass(frozen=True)
class VectorPlan:
    """The defaults are those of a bare encoder.

    Attributes:
        poolings: Their results are joined end to end.
        pools_prompt: Whether the prompt's tokens count in the pooling.
        layers: The kind and folder of each layer between the pooling and the last normalisation.
        dimensions: How many of the vector's first dimensions to keep. None keeps all.
    """

    window: int
    poolings: tuple[str, ...] = ("mean",)
    lowercase: bool = False
    prompts: Mapping[str, str] = field(default_factory=dict)
    default_prompt: str = ""
    pools_prompt: bool = True
    layers: tuple[tuple[str, Path], ...] = ()
    normalize: bool = False
    dimensions: int | None = None
    ranks_by_dot_product: bool = False

    @property
    def query_prompt(self) -> str:
        return self.prompts.get("query", "")

    @property
    def document_prompt(self) -> str:
        return next(filter(None, map(self.prompts.get, ("document", "passage", "corpus"))), "")

    def named_prompt(self, name: str) -> str:
        prompts = {**self.prompts, "query": self.query_prompt, "document": self.document_prompt}
        if name not in prompts:
            raise SettingError(f"prompt_name must be one of: {', '.join(sorted(prompts))}.")
        return prompts[name]


def plan_vectors(checkpoint: Checkpoint, recipe: Recipe, bare: bool = False) -> VectorPlan:
    """`bare` takes a sentence-transformers checkpoint for a plain encoder."""
    if bare or not checkpoint.modules:
        return VectorPlan(checkpoint.window(recipe.window), (recipe.pooling or "mean",))
    root, modules = checkpoint.find_modules(), [one for one in checkpoint.modules if one.kind != "Dropout"]
    normalize = modules[-1].kind == "Normalize"
    pooling_folder = next((root / one.folder for one in modules if one.kind == "Pooling"), None)
    pooling = read_settings(pooling_folder / "config.json") if pooling_folder else {}
    poolings, layers = _poolings(pooling), modules[2 : len(modules) - normalize]
    if not (poolings and _are_supported(modules)):
        if not recipe.pooling:
            raise Unavailable(
                f"{checkpoint.name} makes its vectors by {', '.join(one.kind for one in modules)}, which "
                "clinhelpers cannot follow. Set pooling to 'mean' or 'first' to pool its encoder's output."
            )
        poolings = ()
    if recipe.pooling and poolings != (recipe.pooling,):  # The layers were trained on another pooling.
        poolings, layers = (recipe.pooling,), []
    model = read_settings(checkpoint.folder / "config_sentence_transformers.json")
    prompts = {name: text or "" for name, text in (model.get("prompts") or {}).items()}
    # Older versions named this file after the architecture.
    files = sorted(checkpoint.folder.glob("sentence_*_config.json"))
    encoder = read_settings(files[0]) if files else {}
    return VectorPlan(
        window=checkpoint.window(recipe.window) if recipe.window else _trained_length(checkpoint, encoder),
        poolings=poolings,
        lowercase=encoder.get("do_lower_case", False),
        prompts=prompts,
        default_prompt=prompts.get(model.get("default_prompt_name"), ""),
        pools_prompt=pooling.get("include_prompt", True),
        layers=tuple((layer.kind, root / layer.folder) for layer in layers),
        normalize=normalize,
        dimensions=model.get("truncate_dim"),
        ranks_by_dot_product=model.get("similarity_fn_name") in ("dot", "dot_product"),
    )


def _are_supported(modules: list[Module]) -> bool:
    kinds = [module.kind for module in modules]
    return kinds[:2] == ["Transformer", "Pooling"] and set(kinds[2:]) <= _LAYERS


def _poolings(settings: dict[str, Any]) -> tuple[str, ...]:
    """None at all if one of them is unknown."""
    if "pooling_mode" not in settings:
        return tuple(name for name, _, flag in _POOLINGS if settings.get(flag)) or ("mean",)
    modes, names = settings["pooling_mode"], {mode: name for name, mode, _ in _POOLINGS}
    modes = [modes] if isinstance(modes, str) else modes
    return tuple(names[mode] for mode in modes) if set(modes) <= set(names) else ()


def _trained_length(checkpoint: Checkpoint, encoder_settings: dict[str, Any]) -> int:
    context, tokenizer = checkpoint.window(None), read_settings(checkpoint.folder / "tokenizer_config.json")
    return int(
        min(encoder_settings.get("max_seq_length") or tokenizer.get("model_max_length") or context, context)
    )
