"""CPU seconds to load a folder with a file per note, in each format: python benchmarks/readers.py [FORMAT]...

The notes are invented, and have 100 words and 10 spans each. A reader whose time is linear in the number of
files takes ten times as long for ten times as many.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

import clinhelpers as ch

SIZES = (1_000, 10_000)
SENTENCE = "Gout flared in the left knee , so she rested"
STARTS = [line * (len(SENTENCE) + 1) for line in range(10)]


def files_of(number: int) -> dict[str, dict[str, str]]:
    """One note in every format, as file names and contents."""
    text = f"{SENTENCE} " * 10 + f"on day {number}"
    spans = [{"start": start, "end": start + 4, "text": "Gout", "label": "Sign"} for start in STARTS]

    def each(template: str) -> str:
        return "".join(template.format(n=n, word=10 * n, **span) for n, span in enumerate(spans, 1))

    def tags(root: str, tag: str) -> dict[str, str]:
        return {f"{number}.xml": f"<{root}><TEXT>{text}</TEXT><TAGS>{each(tag)}</TAGS></{root}>"}

    def as_json(content: object) -> dict[str, str]:
        return {f"{number}.json": json.dumps(content)}

    concepts = "".join(f'c="gout" 1:{10 * n} 1:{10 * n}||t="Sign"\n' for n in range(10))
    bioc = [{"text": "Gout", "locations": [{"offset": start, "length": 4}]} for start in STARTS]
    bioc_xml = each('<annotation><location offset="{start}" length="4"/><text>Gout</text></annotation>')
    knowtator = each(
        '<annotation><mention id="{n}"/><span start="{start}" end="{end}"/><spannedText>Gout</spannedText>'
        '</annotation><classMention id="{n}"><mentionClass id="Sign"/></classMention>'
    )
    xmi = (
        '<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" '
        'xmlns:custom="http:///webanno/custom.ecore">'
        + each('<custom:Span xmi:id="{n}" sofa="99" begin="{start}" end="{end}" label="Sign"/>')
        + f'<cas:Sofa xmi:id="99" sofaNum="1" sofaID="_InitialView" sofaString="{text}"/>'
        + f'<cas:View sofa="99" members="{each("{n} ")}"/></xmi:XMI>'
    )
    results = [{"type": "labels", "from_name": "label", "value": span} for span in spans]
    medcat = {"id": number, "text": text, "annotations": [span | {"cui": "C1"} for span in spans]}
    inline = text.replace("Gout", '<PHI TYPE="Sign">Gout</PHI>')
    return {
        "brat": {f"{number}.txt": text, f"{number}.ann": each("T{n}\tSign {start} {end}\tGout\n")},
        "bioc-json": as_json({"id": number, "passages": [{"offset": 0, "text": text, "annotations": bioc}]}),
        "bioc-xml": {
            f"{number}.xml": f"<collection><document><id>{number}</id><passage><offset>0</offset>"
            f"<text>{text}</text>{bioc_xml}</passage></document></collection>"
        },
        "cas": {f"{number}.xmi": xmi},
        "conll": {
            f"{number}.conll": "".join(f"{w}\t{'B-Sign' if w == 'Gout' else 'O'}\n" for w in text.split())
        },
        "ehost": {
            f"corpus/{number}.txt": text,
            f"saved/{number}.txt.knowtator.xml": f'<annotations textSource="">{knowtator}</annotations>',
        },
        "i2b2-2006": {f"{number}.xml": f'<ROOT><RECORD ID="{number}"><TEXT>{inline}</TEXT></RECORD></ROOT>'},
        "i2b2-2010": {f"txt/{number}.txt": text, f"concept/{number}.con": concepts},
        "i2b2-2012": tags(
            "ClinicalNarrativeTemporalAnnotation", '<EVENT start="{start}" end="{end}" type="S"/>'
        ),
        "i2b2-2014": tags("deIdi2b2", '<ID start="{start}" end="{end}" text="Gout" TYPE="Sign"/>'),
        "label-studio": as_json({"id": number, "data": {"text": text}, "annotations": [{"result": results}]}),
        "medcat": as_json({"projects": [{"documents": [medcat]}]}),
        "medtator": tags("WARD", '<Sign spans="{start}~{end}" text="Gout"/>'),
        "prodigy": as_json({"text": text, "spans": spans, "answer": "accept"}),
        "pubtator": {
            f"{number}.txt": f"{number}|t|{text}\n" + each(f"{number}\t{{start}}\t{{end}}\tGout\tS\n")
        },
        "tables": {f"{number}.csv": f'text,label\n"{text}",{number % 2}\n'},
        "plain-notes": {f"{number}.txt": text},
    }


def seconds_to_load(name: str, notes: list[dict[str, str]]) -> float:
    with tempfile.TemporaryDirectory() as folder:
        for files in notes:
            for file_name, content in files.items():
                path = Path(folder, file_name)
                path.parent.mkdir(exist_ok=True)
                path.write_text(content, encoding="utf-8")
        start = time.process_time()
        corpus = ch.load(folder, label=False if name == "plain-notes" else None)
        seconds = time.process_time() - start
    if len(corpus["all"]) != len(notes):
        raise SystemExit(f"{name}: {len(corpus['all'])} of {len(notes)} notes were read.")
    return seconds


def main() -> None:
    every = [files_of(number) for number in range(1, max(SIZES) + 1)]
    rows = {}
    for name in sys.argv[1:] or every[0]:
        notes = [files[name] for files in every]
        seconds_to_load(name, notes[:2])  # Imports and caches are not timed.
        rows[name] = {f"{size:,} notes": seconds_to_load(name, notes[:size]) for size in SIZES}
    print(pd.DataFrame(rows).T.round(1).to_string())


if __name__ == "__main__":
    main()
