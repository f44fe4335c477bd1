"""Writes the sample's clinic letters with a smoking status. All are model-written."""

import csv
import random
import sys
from pathlib import Path

VISITS = """Seen for {problem}.
    Review of {problem}.
    Referred with {problem} for {n} weeks.
    Follow-up of {problem}, now {course}."""
STATUS = {
    "current": """Smokes {n} a day.
        Has not managed to give up cigarettes.
        Quit last spring, but started again.
        Still lights up after meals.
        Tobacco: ongoing, {n} pack-years.
        Would like to stop smoking.
        Rolls their own most evenings.""",
    "former": """Gave up cigarettes {n} years ago.
        Smoked {n} a day until the operation.
        Ex-smoker.
        No longer smokes.
        Tobacco: stopped, {n} pack-years.
        Has not had a cigarette since retiring.
        Used to enjoy a pipe.""",
    "never": """Has never smoked.
        Lifelong non-smoker.
        Their partner smokes, but they never have.
        Tobacco: none, ever.
        No history of smoking.
        Did not take up cigarettes.
        Denies any past or present tobacco use.""",
}
PLANS = """Blood tests today.
    Back in {n} weeks.
    No change to the tablets.
    Scan requested."""
PROBLEMS = ["a cough", "knee pain", "reflux", "dizziness", "eczema", "palpitations", "anaemia", "gout"]


def line(dice: random.Random, templates: str) -> str:
    slots = {"problem": dice.choice(PROBLEMS), "course": dice.choice(["better", "worse"])}
    return dice.choice(templates.splitlines()).strip().format(n=dice.randrange(2, 30), **slots)


def write_letters(folder: Path, dice: random.Random) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "letters.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["patient_id", "text", "label"])
        for patient in range(1, 111):
            status = dice.choice(["current", "former", "never", "never"])
            for _ in range(dice.randrange(1, 4)):
                text = " ".join(line(dice, part) for part in (VISITS, STATUS[status], PLANS))
                table.writerow([f"{patient:04}", text, status * (dice.random() > 0.02)])


if __name__ == "__main__":
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    write_letters(root / "sample-smoking", random.Random(0))
