"""What the checkpoints were pre-trained on, as far as their makers say."""

from typing import NamedTuple

from clinhelpers.corpora.medbert_de import TWINS


class Pretraining(NamedTuple):
    phase: str = ""
    sources: tuple[str, ...] = ()  # Only those that a registered corpus is drawn from.


# BioClinical ModernBERT's first phase already mixes clinical notes into the papers, so all three saw them.
_ALL = ("PubMed", "MIMIC-III", "MIMIC-IV", "MTSamples")
PHASE_1 = Pretraining("Phase 1", _ALL)
_SIZES = ("base", "large")
KNOWN = {
    **{
        f"thomas-sounack/BioClinical-ModernBERT-{size}": Pretraining("Phase 2, clinical", _ALL)
        for size in _SIZES
    },
    **{
        f"thomas-sounack/Bio-ModernBERT-{size}": Pretraining("Phase 2, biomedical only", _ALL)
        for size in _SIZES
    },
    **{f"answerdotai/ModernBERT-{size}": Pretraining("general, before Phase 1") for size in _SIZES},
    "dmis-lab/biobert-v1.1": Pretraining(sources=("PubMed",)),
    "dmis-lab/biobert-base-cased-v1.1": Pretraining(sources=("PubMed",)),
    "dmis-lab/biobert-base-cased-v1.2": Pretraining(sources=("PubMed",)),
    "emilyalsentzer/Bio_ClinicalBERT": Pretraining(sources=("PubMed", "MIMIC-III")),
    "yikuan8/Clinical-BigBird": Pretraining(sources=("MIMIC-III",)),
    "yikuan8/Clinical-Longformer": Pretraining(sources=("MIMIC-III",)),
    "Simonlee711/Clinical_ModernBERT": Pretraining(sources=("PubMed", "MIMIC-IV")),
    **dict.fromkeys(TWINS, Pretraining(sources=("GGPONC",))),  # Its version 1.0.
    # These two read Semantic Scholar's papers, which include PubMed's.
    "allenai/biomed_roberta_base": Pretraining(sources=("PubMed",)),
    "sentence-transformers/all-MiniLM-L6-v2": Pretraining(sources=("PubMed",)),
}
