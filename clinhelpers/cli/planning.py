"""--dry-run and --submit, which need a notebook's study but not the notebook."""

from clinhelpers.cli.shared import print_table
from clinhelpers.encoder.device import find_device
from clinhelpers.errors import Unavailable
from clinhelpers.report.comparison import Comparison
from clinhelpers.study.forecast import forecast
from clinhelpers.study.probes import Probes
from clinhelpers.study.settings import OWN_NOTES, Settings
from clinhelpers.study.study import Study


def submit(settings: Settings) -> None:
    jobs = _study(settings).submit()
    print(f"{settings.notebook}: {jobs} jobs are in the queue. To collect, run this again without --submit.")


def print_forecast(settings: Settings) -> None:
    """Nothing is downloaded, and whatever is missing is listed even if the user named it."""
    settings = settings.as_it_stands()
    study = _study(settings)
    device = study.batch.device if study.batch.is_local else "auto"
    expected = forecast(study, device)
    rows, layout = expected.rows, expected.layout
    print(f"\n{settings.notebook}, {settings.given.profile} profile")
    cells = [
        (*row[:4], "unknown" if row.seconds is None else _duration(row.seconds), row.note) for row in rows
    ]
    print_table([("corpus", "model", "runs", "stored", "time left", ""), *cells])
    found = {**study.corpora, **study.checkpoints}
    if "probes" in settings.profile:
        probes, plan = Probes(settings), settings.probes
        found |= {
            plan.texts: probes.texts,
            plan.terms: probes.terms,
            plan.codes: probes.codes,
            **probes.checkpoints,
        }
    for cause in (own for own in found.values() if isinstance(own, Unavailable)):
        print(f"Missing: {cause}")
    order = f"{layout.workers} at a time" if layout and layout.workers > 1 else "one after another"
    print(
        f"{sum(row.runs for row in rows):,} runs, of which {sum(row.stored for row in rows):,} are stored. "
        f"The {len(expected.durations):,} that can start now would take about {_duration(expected.seconds)} "
        f"on this machine's {find_device(device)}, {order}, if none stops early. "
        "Probes, timings and the notebook's follow-up runs are not counted."
    )
    if expected.busy:
        print("These times were measured on a busy machine, so a quiet one would be faster.")


def _study(settings: Settings) -> Study:
    return (
        Comparison(settings).candidates if settings.notebook == OWN_NOTES else Study.from_settings(settings)
    )


def _duration(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} seconds"
