"""Writes the sample's German reports, sentences, tweets and letters. All are model-written and -labelled.

In a template, (a|b) is a choice and {slot} an entity. An option that starts with * is kept for the test part.
"""

import csv
import json
import random
import re
import sys
from pathlib import Path

from generate import WORD, Entity, write

SIDE = "(rechts|links)"
# A finding's frequency, its wordings and its denial.
EFFUSION = f"(Pleuraerguss|Randwinkelerguss|*Pleurale Flüssigkeit) {SIDE}.", "Kein Pleuraerguss."
AIR = f"(Mantelpneumothorax|Pneumothorax|*Luft im Pleuraspalt) {SIDE}.", "Kein Pneumothorax."
CT = {
    "Erguss": (0.42, *EFFUSION),
    "Infiltrat": (0.33, f"(Infiltrat|Konsolidierung) im Unterlappen {SIDE}.", "Kein Infiltrat."),
    "Rundherd": (0.25, f"(Solider Rundherd|Lungenrundherd|*Nodulus) {SIDE}.", "Kein Rundherd."),
    "Emphysem": (0.2, "(Zentrilobuläres|Bullöses) Lungenemphysem.", "Kein Lungenemphysem."),
    "Lungenembolie": (0.14, f"(Lungenarterienembolie|Segmentembolie) {SIDE}.", "Keine Embolie."),
}
XRAY = {
    "Stauung": (0.35, "(Pulmonalvenöse Stauung|Deutliche Stauungszeichen|*Lungenödem).", "Keine Stauung."),
    "Erguss": (0.4, *EFFUSION),
    "Pneumothorax": (0.2, *AIR),
    "ZVK": (0.3, f"(ZVK|Venenkatheter|*Jugulariskatheter) von {SIDE}, Spitze regelrecht.", "Kein ZVK."),
}
CHEST = """Herz (normal groß|grenzwertig groß).; Mediastinum (schlank|mittelständig).; Trachea ist frei.;
    Hili beidseits (schlank|unauffällig).; (Geringe|Mäßige) Aortensklerose.; Weichteile ohne Befund.;
    Zwerchfell glatt begrenzt.; Die Rippen sind intakt.; Spondylose der (BWS|Brustwirbelsäule)."""
ICD = [
    {"I10.00": "Benigne essentielle Hypertonie", "I10.90": "(Arterielle Hypertonie|Bluthochdruck)"},
    {"E11.90": "Typ-2-Diabetes ohne Komplikationen", "E11.20": "Typ-2-Diabetes mit Nephropathie"},
    {"I48.0": "Paroxysmales Vorhofflimmern", "I48.2": "Permanentes Vorhofflimmern"},
    {"I50.13": "Linksherzinsuffizienz NYHA III", "I50.14": "Linksherzinsuffizienz mit Ruhedyspnoe"},
    {"J18.9": f"(Pneumonie|Lungenentzündung) {SIDE}", "J18.0": f"Bronchopneumonie {SIDE}"},
]
COURSE = """Der Verlauf war (ungestört|regelrecht).; Kontrolle in (zwei|vier|sechs) Wochen.;
    (Schonung|Krankengymnastik) empfohlen.; Medikation (wie bisher|laut Plan).; Keine Allergien."""
OPS = {
    "5-470.11": "Laparoskopische Appendektomie, Absetzen mit dem (Stapler|Klammernahtgerät).",
    "5-470.0": "Offene Appendektomie über einen (Wechselschnitt|Pararektalschnitt).",
    "5-511.11": "Laparoskopische Cholezystektomie, (Clippen des Ductus cysticus|Bergung im Beutel).",
    "5-511.01": "Offene Cholezystektomie über einen (Rippenbogenrandschnitt|Oberbauchschnitt).",
    "5-820.00": f"Implantation einer zementfreien (Hüfttotalendoprothese|Hüft-TEP) {SIDE}.",
    "5-820.01": f"Implantation einer zementierten (Hüfttotalendoprothese|Hüft-TEP) {SIDE}.",
}
SURGERY = """(Perioperative|Einmalige) Antibiotikagabe.; Blutverlust (50|100|150|200) ml.; Steriler Verband.;
    (Spülung|Blutstillung) und Wundverschluss.; Hautnaht (intrakutan|mit Einzelknöpfen).;
    Die Zählkontrolle ist vollständig.; (Mit|Ohne) Einlage einer Drainage.; Dauer (50|65|80|95) Minuten."""
NAMES = {
    "Fraktur": "Radiusfraktur|Skaphoidfraktur|Ulnafraktur|distale Radiusfraktur|*Triquetrumfraktur",
    "Fehlstellung": "Dorsalabkippung|Verkürzung|Abkippung nach palmar|Achsabweichung|*Einstauchung",
    "Arthrose": "Rhizarthrose|Radiokarpalarthrose|STT-Arthrose|*Handwurzelarthrose",
    "Material": "Plattenosteosynthese|Herbert-Schraube|winkelstabile Platte|*Drahtosteosynthese",
    "Diagnosis_or_Pathology": "Lebermetastasen|Anämie|Neutropenie|malignem Melanom|Aszites|*Hirnmetastasen",
    "Clinical_Drug": "Cisplatin|Tamoxifen|Paclitaxel|Dexamethason|liposomalem Doxorubicin|*Carboplatin",
    "Therapeutic": "Strahlentherapie|Resektion|adjuvante Chemotherapie|Schmerztherapie|*Immuntherapie",
    "Diagnostic": "Sonographie|Biopsie|MRT des Beckens|Computertomographie|*Skelettszintigraphie",
    "DATE": "(0(1|3|4|8)|1(0|2|5|7)|2(1|3|6|8)).(01|03|04|06|09|11).20(19|21|22|23)",
    "NAME_PATIENT": "(Erika|Max|Jörg|Käthe|Otto) (Mustermann|Beispiel|Platzhalter|Namenlos)",
    "NAME_DOCTOR": "Musterarzt|Erfunden|Fiktiv|Probemann|Schablone|Vorlage",
    "LOCATION_CITY": "Musterstadt|Beispielhausen|Nirgendwo|Bad Irgendwo|Probedorf",
}
WRIST = """(Frische|Ältere) {Fraktur}.; {Fraktur} mit einer {Fehlstellung}.; (Geringe|Deutliche) {Arthrose}.;
    Einliegende {Material}.; {Fraktur}, (geringe|deutliche) {Fehlstellung}.; Intakte {Material}."""
HAND = """Weichteile (unauffällig|geschwollen).; Kein (Fremdkörper|Erguss).; Keine Luxation.;
    Der Kalksalzgehalt ist (normal|gemindert).; Keine Voraufnahmen.; Der SL-Spalt ist normal weit."""
GUIDELINE = """Bei {Diagnosis_or_Pathology} (soll|kann) eine {Therapeutic} (erfolgen|erwogen werden).;
    Eine {Diagnostic} (soll|sollte) (früh|jährlich|zuerst) erfolgen.;
    Die {Therapeutic} ist (oft|selten|meist|hier) (nötig|indiziert|wirksam).;
    Die (Gabe|Verordnung|Anwendung) von {Clinical_Drug} wird (nicht|weiterhin|bedingt) empfohlen.;
    (Vor|Nach) (der|jeder) Gabe von {Clinical_Drug} erfolgt eine {Diagnostic}.;
    Bei {Diagnosis_or_Pathology} ist eine {Diagnostic} (nötig|sinnvoll|angezeigt).;
    (Unter|Trotz) {Clinical_Drug} ist (oft|selten|weiter) mit {Diagnosis_or_Pathology} zu rechnen.;
    Die (Evidenz|Datenlage) ist (bisher|weiterhin|hier|insgesamt) (schwach|unklar|gut|begrenzt)."""
THING = "(Der Drucker|Der Wecker|Das Wetter|Der Bus|Der Aufzug|Das WLAN|Die Heizung|Der Toaster)"
TWEETS = {
    "OTHER": f"{THING} ist (heute|wieder|jetzt|diesmal) (in Ordnung|ganz gut|wie immer|*tadellos).",
    "INSULT": f"{THING} ist (heute|wieder|echt) (saublöd|strohdumm|dämlich|*bescheuert).",
    "PROFANITY": f"(Verdammt|So ein Mist|Verflucht|*Verflixt)! {THING} (nervt|spinnt) (heute|wieder).",
}
ASIDE = "(Na dann.|Bis später.|Erst mal Kaffee.|#Montag|#Alltag|Und bei euch?|Grüße aus dem Büro.)"
LETTER = """{LOCATION_CITY}, den {DATE}

(Sehr geehrte Kollegin|Lieber Kollege),
wir berichten über {NAME_PATIENT}(, wohnhaft in| aus) {LOCATION_CITY}. Die (Aufnahme|Vorstellung) erfolgte \
wegen (Fieber|Luftnot|Schwindel|Oberbauchschmerzen). (Das Labor|Das EKG|Die Sonographie) war ohne Befund. \
Unter (Schonung|Infusionen) kam es (rasch|langsam) zur Besserung. Wir bitten um eine Kontrolle \
(am {DATE}|in zwei Wochen|bei Bedarf).

Mit (freundlichen|kollegialen) Grüßen
Dr. {NAME_DOCTOR}"""
META, PHI = "de.tudarmstadt.ukp.dkpro.core.api.metadata.type.DocumentMetaData", "webanno.custom.PHI"


def options(templates: str) -> list[str]:
    return [template.strip() for template in templates.split(";")]


def say(dice: random.Random, template: str, split: str = "train") -> str:
    while choice := re.search(r"\(([^()]*)\)", template):
        allowed = [one.lstrip("*") for one in choice[1].split("|") if split == "test" or one[:1] != "*"]
        template = template[: choice.start()] + dice.choice(allowed) + template[choice.end() :]
    return template


def mark(dice: random.Random, template: str, split: str = "train") -> tuple[str, list[Entity]]:
    text, entities = "", []
    for position, part in enumerate(re.split(r"[{}]", say(dice, template, split))):
        words = say(dice, f"({NAMES[part]})", split) if position % 2 else part
        if position % 2:
            words = words[0].upper() + words[1:] if text.endswith(". ") else words
            entities.append((len(text), len(text) + len(words), part))
        text += words
    return text, entities


def report(dice: random.Random, opening: str, parts: list[str], fillers: str, words: int = 15) -> str:
    """Adds sentences without a label until the report is long enough."""
    text = say(dice, " ".join([opening, *parts]))
    spare = dice.sample(options(fillers), len(options(fillers)))
    while len(text.split()) < words:
        text += " " + say(dice, spare.pop())
    return text


def findings(dice: random.Random, opening: str, kinds: dict, split: str) -> tuple[str, list[str]]:
    found = [name for name, (share, *_) in kinds.items() if dice.random() < share]
    parts = [
        yes if name in found else no
        for name, (_, yes, no) in kinds.items()
        if name in found or dice.random() < 0.12
    ]
    return report(
        dice, opening, [say(dice, one, split) for one in dice.sample(parts, len(parts))], CHEST
    ), found


def table(path: Path, header: list[str], rows: list) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def compact(value: dict) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def patients(dice: random.Random) -> list[str]:
    return [f"{number:05}" for number in range(1, 161) for _ in range(dice.choice([1, 1, 2, 3]))][:160]


def write_chest_ct(folder: Path, dice: random.Random) -> None:
    for split, size in {"train": 96, "val": 32, "test": 48}.items():
        kinds = {**CT, "Pneumothorax": (0.07, *AIR)} if split == "train" else CT
        rows = [
            findings(dice, "CT des Thorax (mit KM|in Atemstillstand).", kinds, split) for _ in range(size)
        ]
        rows = [(text, dice.choice([",", ", "]).join(found)) for text, found in rows]
        table(folder / f"{split}.csv", ["text", "labels"], rows)


def write_chest_xray(folder: Path, dice: random.Random) -> None:
    for split, size in {"train": 96, "valid": 32, "test": 48}.items():
        rows = [
            findings(dice, "Thorax (im Liegen|im Sitzen|in zwei Ebenen).", XRAY, split) for _ in range(size)
        ]
        rows = [(text, *(int(name in found) for name in XRAY)) for text, found in rows]
        table(folder / f"{split}.csv", ["text", *XRAY], rows)


def write_icd_10(folder: Path, dice: random.Random) -> None:
    rows, chronic = [], {}
    for patient in patients(dice):
        known = chronic.setdefault(
            patient, [dice.choice([*one.items()]) for one in ICD[:3] if dice.random() < 0.45]
        )
        found = known + [dice.choice([*one.items()]) for one in ICD[3:] if dice.random() < 0.4]
        parts = [f"{wording}." for _, wording in dice.sample(found, len(found))] or ["Unklarer Schwindel."]
        if not any(code in ICD[4] for code, _ in found) and dice.random() < 0.2:
            parts.append("Keine Pneumonie.")
        text = report(dice, "(Entlassung|Verlegung) am (3|4|5|6|8|9). Tag. Diagnosen:", parts, COURSE)
        rows.append((patient, text, ",".join(code for code, _ in found)))
    table(folder / "reports.csv", ["patient_id", "text", "labels"], rows)


def write_ops(folder: Path, dice: random.Random) -> None:
    rows = []
    for patient in patients(dice):
        codes = [dice.choice([*OPS])]
        parts = [OPS[codes[0]]]
        if not codes[0].startswith("5-820") and dice.random() < 0.55:
            closed = parts[0].startswith("Laparoskopische")
            if dice.random() < 0.8:
                codes.append("5-469.21" if closed else "5-469.20")
                parts.append(
                    f"Dabei {'laparoskopische' if closed else 'offene'} Adhäsiolyse am (Ileum|Kolon)."
                )
            else:
                parts.append("Keine Adhäsiolyse nötig.")
        text = report(dice, "(Eingriff|Operation) in (Rückenlage|Vollnarkose).", parts, SURGERY, 24)
        rows.append([patient, text, ",".join(codes)])
    # The last six rows repeat the longest reports of other patients, three of them with a new first word.
    longest = sorted(rows[:150], key=lambda row: -len(row[1].split()))
    for number, (row, (_, text, codes)) in enumerate(zip(rows[-6:], longest, strict=False)):
        row[1:] = "OP " + text.split(" ", 1)[1] if number < 3 else text, codes
    table(folder / "reports.csv", ["patient_id", "text", "labels"], rows)


def write_wrist(folder: Path, dice: random.Random) -> None:
    for split, size in {"train": 64, "val": 20, "test": 28}.items():
        rows = []
        for number in range(size):
            parts = dice.sample(options(WRIST), 2) if number % 12 else ["Keine Fraktur."]
            template = report(dice, f"Handgelenk {SIDE} in zwei Ebenen.", parts, HAND)
            text, entities = mark(dice, template, split)
            rows.append((text, repr([list(entity) for entity in entities])))
        table(folder / f"{split}.csv", ["text", "label"], rows)


def write_ggponc(folder: Path, dice: random.Random) -> None:
    for split, size in {"train": 100, "dev": 30, "test": 40}.items():
        lines = []
        for number in range(size):
            text, entities = mark(dice, dice.choice(options(GUIDELINE)), split)
            row = {"fname": f"{split}_{number // 5:02}.tsv", "sentence_id": number % 5}
            tags = [
                next((f"{'B' if at == a else 'I'}-{kind}" for a, b, kind in entities if a <= at < b), "O")
                for at in (word.start() for word in WORD.finditer(text))
            ]
            lines.append(compact({**row, "tokens": WORD.findall(text), "tags": tags}))
        write(folder / f"{split}_fine_long.json", lines)


def write_germeval(folder: Path, dice: random.Random) -> None:
    for split, size in {"training": 100, "test": 40}.items():
        lines = []
        for number, fine in enumerate(dice.choices([*TWEETS], [6, 2, 2], k=size)):
            tweet = dice.choice([" ", " ", " |LBR| "]).join(
                say(dice, one, split) for one in (TWEETS[fine], ASIDE)
            )
            quote = '"' if number % 12 == 5 else ""
            lines.append(f"{quote}{tweet}\t{'OTHER' if fine == 'OTHER' else 'OFFENSE'}\t{fine}")
        write(folder / f"germeval2018.{split}.txt", lines)


def write_letters(folder: Path, dice: random.Random) -> None:
    types = {
        name: {
            "%NAME": name,
            "%SUPER_TYPE": f"uima.tcas.{parent}",
            key: {"%NAME": key, "%RANGE": "uima.cas.String"},
        }
        for name, parent, key in [(META, "DocumentAnnotation", "documentTitle"), (PHI, "Annotation", "kind")]
    }
    sofa = {"%ID": 1, "%TYPE": "uima.cas.Sofa", "sofaNum": 1, "sofaID": "_InitialView", "mimeType": "text"}
    for number in range(1, 25):
        name, (text, entities) = f"Brief{number:02}.txt", mark(dice, "\ufeff" * (number in (3, 17)) + LETTER)
        spans = [(META, 0, len(text), {"documentTitle": name})]
        spans += [(PHI, a, b, {} if (number, a) == (9, 0) else {"kind": kind}) for a, b, kind in entities]
        members = [
            {"%ID": key, "%TYPE": layer, "@sofa": 1, "begin": a, "end": b, **features}
            for key, (layer, a, b, features) in enumerate(spans, 2)
        ]
        views = {"_InitialView": {"%SOFA": 1, "%MEMBERS": [member["%ID"] for member in members]}}
        structures = [members[0], {**sofa, "sofaString": text}, *members[1:]]
        cas = {"%TYPES": types, "%FEATURE_STRUCTURES": structures, "%VIEWS": views}
        write(folder / f"{name}_phi.json", [compact(cas)])


if __name__ == "__main__":
    root = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent
    reports = write_chest_ct, write_chest_xray, write_icd_10, write_ops, write_wrist
    for writer in (*reports, write_ggponc, write_germeval, write_letters):
        writer(root / writer.__name__.replace("write", "sample").replace("_", "-"), random.Random(0))
