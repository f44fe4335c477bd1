"""Metrics on examples that are small enough to check by hand."""

from collections.abc import Mapping

import pandas as pd
from seqeval.metrics import f1_score as seqeval_f1
from sklearn.metrics import f1_score as sklearn_f1

from clinhelpers.errors import SettingError
from clinhelpers.report.table import Table, metric_title, percent
from clinhelpers.scoring.tagged import score_tags
from clinhelpers.tags import parse_tag


def worked_metric(gold: str, answers: Mapping[str, str]) -> Table:
    """Scores answers for one sentence at entity level and at token level. Tags are separated by spaces."""
    wanted, rows = gold.split(), []
    for name, answer in answers.items():
        given = _checked_tags(wanted, name, answer)
        found = score_tags([wanted], [given])
        inside = [[tag != "O" for tag in tags] for tags in (wanted, given)]
        rows.append(
            {
                "Answer": name,
                "Tags": " ".join(given),
                "Entity F1 by hand": f"2 x {found['correct']} / ({found['predicted']} + {found['gold']})",
                "Entity F1": percent(found["f1"]),
                "seqeval": percent(seqeval_f1([wanted], [given], zero_division=0)),
                "Strict F1": percent(score_tags([wanted], [given], strict=True)["f1"]),
                "Token F1": percent(sklearn_f1(*inside, zero_division=0)),
            }
        )
    caption = (
        "Entity F1 is 2 x correct / (predicted + gold). Token F1 asks only whether a word is in an entity."
    )
    return Table("metric", pd.DataFrame(rows), caption)


def worked_tokens(gold: str, answers: Mapping[str, str]) -> Table:
    """The same with B and I merged and O as a class, as `token_macro_f1` has it."""
    wanted, rows = gold.split(), []
    for name, answer in answers.items():
        given = _checked_tags(wanted, name, answer)
        sides = [[own[1] or "O" for own in map(parse_tag, tags) if own] for tags in (wanted, given)]
        types = sorted({*sides[0], *sides[1]} - {"O"})
        rows.append(
            {"Answer": name, "Tags": " ".join(given)}
            | {"Token macro F1": percent(sklearn_f1(*sides, average="macro", zero_division=0))}
            | {"Without O": percent(sklearn_f1(*sides, labels=types, average="macro", zero_division=0))}
            | {"Entity F1": percent(seqeval_f1([wanted], [given], zero_division=0))}
        )
    return Table("token-metric", pd.DataFrame(rows), "Scores (%) from scikit-learn and seqeval.")


def _checked_tags(wanted: list[str], name: str, answer: str) -> list[str]:
    given = answer.split()
    if len(given) != len(wanted) or not all(map(parse_tag, [*wanted, *given])):
        raise SettingError(f"The gold tags and the answer {name!r} must be {len(wanted)} tags each.")
    return given


def worked_classes(gold: str, answers: Mapping[str, str], negative: str) -> Table:
    """Scores answers for a few documents by each average. Labels are separated by spaces."""
    wanted, rows = gold.split(), []
    for name, answer in answers.items():
        given = answer.split()
        if len(given) != len(wanted):
            raise SettingError(f"The gold labels and the answer {name!r} must be {len(wanted)} labels each.")
        positive = sorted({*wanted, *given} - {negative})
        averages = {
            "accuracy": ("micro", None),
            "weighted_f1": ("weighted", None),
            "macro_f1": ("macro", None),
            "positive_f1": ("micro", positive),
        }
        rows.append(
            {"Answer": name, "Labels": " ".join(given)}
            | {
                metric_title(metric): percent(
                    sklearn_f1(wanted, given, labels=labels, average=average, zero_division=0)
                )
                for metric, (average, labels) in averages.items()
            }
        )
    return Table(
        "averages", pd.DataFrame(rows), f"Scores (%) from scikit-learn. Positive F1 leaves out {negative}."
    )
