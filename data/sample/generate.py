"""Writes the sample corpora beside this file. Templates, names and labels are all model-written.

Every list of names has a part that is kept out of the training split, so the test split has unseen entities.
"""

import random
import re
import sys
from pathlib import Path

NAMES = {
    "disease": """
        asthma; gout; psoriasis; migraine; anaemia; epilepsy; sepsis; eczema; glaucoma; pneumonia; lupus;
        type 2 diabetes; heart failure; atrial fibrillation; chronic kidney disease; cystic fibrosis;
        COPD; hepatitis B; colon cancer; breast cancer; rheumatoid arthritis; Wilson disease;
        Marfan syndrome; acute pancreatitis; angina; iron deficiency; pulmonary embolism;
        ulcerative colitis; hypothyroidism; osteoporosis; sickle-cell disease; melanoma; bronchiolitis;
        aortic stenosis; Fabry disease; vitiligo; liver cirrhosis; ADHD; sarcoidosis; thyroid cancer;
        Turner syndrome; myasthenia gravis; endocarditis; gastric ulcer; otitis media; lymphoma""",
    "drug": """
        aspirin; warfarin; metformin; insulin; prednisolone; amoxicillin; lithium; furosemide; ibuprofen;
        digoxin; heparin; morphine; valproic acid; folic acid; cisplatin; ramipril; atorvastatin;
        omeprazole; vitamin D; salbutamol; tamoxifen; clozapine; gentamicin; zinc sulphate;
        5-fluorouracil; naproxen; doxycycline; bisoprolol; tranexamic acid; methotrexate; allopurinol;
        sertraline""",
    "symptom": """
        a dry cough; chest pain; nausea; a swollen ankle; dizziness; night sweats; low back pain; fever;
        shortness of breath; a rash; blurred vision; weight loss; palpitations; a stiff neck;
        mild confusion; calf tenderness; heartburn; a sore throat; wheezing; numb fingers""",
    "test": """
        a chest film; an ECG; a blood count; serum sodium; a urine culture; spirometry; a head CT;
        troponin; an ultrasound scan; a liver panel; blood glucose; a skin biopsy; an echocardiogram;
        serum ferritin; a knee MRI; a lumbar puncture""",
}
ABSTRACT = """We followed {n} adults with {disease} for {m} years.
    The registry held {n} children with {disease} and {m} with {disease}.
    {drug} did not shorten the course of {disease}.
    Relatives of people with {disease} were offered a screening visit.
    After {m} weeks on {drug}, {n} participants had developed {disease}.
    Is {disease} more common in shift workers?
    Neither {drug} nor {drug} changed the rate of admission.
    A history of {disease} was recorded in {m}% of the controls.
    Doses of {drug} were halved in those who also had {disease}.
    {disease} was the usual reason for leaving the trial.
    One variant was enriched in families with {disease} (odds ratio {m}.5).
    Samples were frozen within {m} hours and shipped to one laboratory.
    The questionnaire was returned by {n} households.
    Two clinics compared {drug} with usual care for {disease}.
    Late diagnosis of {disease} remains frequent in rural districts.
    No link between {drug} and {disease} survived adjustment for age.
    The gene is expressed in liver, kidney and heart.
    Those who stopped {drug} early were younger."""
NOTE = """She came in with {symptom} and {symptom} for {m} days.
    He has had {disease} since the age of {n}.
    {test} was ordered because of {symptom}.
    We started {drug} for {disease}.
    {test} showed no sign of {disease}.
    The patient denies {symptom}.
    {drug} was held overnight, and {drug} was continued.
    Please repeat {test} in {m} weeks.
    Her mother had {disease}.
    {symptom} settled after {drug} was given.
    He lives alone and walks without help.
    The family was updated by telephone.
    Both {test} and {test} were normal.
    Known {disease}, stable on {drug}."""
WORD = re.compile(r"\w+|[^\w\s]")
Entity = tuple[int, int, str]


def sentence(dice: random.Random, templates: str, split: str) -> tuple[str, list[Entity]]:
    text, entities = "", []
    for position, part in enumerate(re.split(r"[{}]", dice.choice(templates.splitlines()).strip())):
        if position % 2 and part in NAMES:
            names = [name.strip() for name in NAMES[part].split(";")]
            name = dice.choice(names[: len(names) * 2 // 3] if split == "train" else names)
            entities.append((len(text), len(text) + len(name), part))
            text += name
        else:
            text += str(dice.randint(*{"n": (12, 70), "m": (2, 9)}[part])) if position % 2 else part
    return text[0].upper() + text[1:], entities


def write(path: Path, lines: list[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


def write_conll(folder: Path, dice: random.Random) -> None:
    for split, size in {"train": 200, "devel": 40, "test": 100}.items():
        lines = []
        for _ in range(size):
            text, entities = sentence(dice, ABSTRACT, split)
            diseases = [(start, end) for start, end, kind in entities if kind == "disease"]
            for word in WORD.finditer(text):
                tags = ("B" if word.start() == a else "I" for a, b in diseases if a <= word.start() < b)
                lines.append(f"{word[0]}\t{next(tags, 'O')}")
            lines.append("")
        write(folder / f"{split}.tsv", lines)


def write_pubtator(folder: Path, dice: random.Random) -> None:
    types = {"disease": "Disease", "drug": "Chemical"}
    for split, size in {"train": 120, "devel": 15, "test": 40}.items():
        lines = []
        for number in range(size):
            name, parts = f"{split}{number}", [sentence(dice, ABSTRACT, split) for _ in range(3)]
            lines += [f"{name}|t|{parts[0][0]}", f"{name}|a|{parts[1][0]} {parts[2][0]}"]
            shift = 0
            for text, entities in parts:
                lines += [
                    f"{name}\t{a + shift}\t{b + shift}\t{text[a:b]}\t{types[kind]}\t-1"
                    for a, b, kind in entities
                ]
                shift += len(text) + 1
            lines.append("")
        write(folder / f"{split}.txt", lines)


def write_i2b2(folder: Path, dice: random.Random) -> None:
    types = {"disease": "problem", "symptom": "problem", "drug": "treatment", "test": "test"}
    training = "concept_assertion_relation_training_data"
    places = [
        *[("train", f"{training}/beth/txt", f"{training}/beth/concept")] * 4,
        *[("train", f"{training}/partners/txt", f"{training}/partners/concept")] * 4,
        *[("test", "test_data", "reference_standard_for_test_data/concepts")] * 6,
    ]
    for number, (split, text_folder, concept_folder) in enumerate(places, 1):
        lines, concepts = [], []
        for line in range(1, 31 if split == "train" else 16):
            text, entities = sentence(dice, NOTE, split)
            lines.append(" ".join(WORD.findall(text)))
            for start, end, kind in entities:
                first, words = len(WORD.findall(text[:start])), WORD.findall(text[start:end].lower())
                concepts.append(
                    f'c="{" ".join(words)}" {line}:{first} {line}:{first + len(words) - 1}||t="{types[kind]}"'
                )
        dice.shuffle(concepts)
        write(folder / text_folder / f"note-{number:02}.txt", lines)
        write(folder / concept_folder / f"note-{number:02}.con", concepts)


if __name__ == "__main__":
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    for name, writer in {"conll": write_conll, "pubtator": write_pubtator, "i2b2": write_i2b2}.items():
        writer(root / f"sample-{name}", random.Random(0))
