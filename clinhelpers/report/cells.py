"""An estimate as a table's cell, and as part of a sentence."""

from clinhelpers.report.table import percent
from clinhelpers.scoring.intervals import Estimate, percent_limits

TEST_NOISE_ONLY = "test noise only"


def interval(found: Estimate) -> str:
    """In percent, or the reason why there is none."""
    return f"[{found.why_no_interval or ', '.join(percent_limits(found.low, found.high))}]"


def with_interval(found: Estimate) -> str:
    return f"{percent(found.value)} {interval(found)}".strip()


def interval_note(found: Estimate) -> str:
    """For the note of a row whose `low` and `high` are empty."""
    return found.why_no_interval and f"{found.why_no_interval} for an interval"


def interval_clause(found: Estimate, test_noise_only: bool) -> str:
    """What follows a score or a difference in a sentence."""
    if found.why_no_interval:
        return f"({interval_note(found)})"
    covers = "; with one seed, it covers other test documents but not other seeds" if test_noise_only else ""
    return f"(95% interval {' to '.join(percent_limits(found.low, found.high))}{covers})"
