"""Writes the sample's eight Chinese tasks in CBLUE's 2021 layout. All are model-written and -labelled.

In a template, (a|b) is a choice and {slot} a name. A name that starts with * is kept for the dev part.
"""
# ruff: noqa: RUF001

import json
import random
import re
import sys
import zipfile
from pathlib import Path

from generate import write
from generate_german import options, say

SLOTS = "dis", "alias", "sym", "dru", "ite"
DISEASES = """肺炎 肺部感染 (发热|咳嗽) (阿莫西林|头孢曲松) (CT|X线);
    胆囊炎 胆囊炎症 (恶心|发热) (头孢曲松|甲硝唑) (B超|CT); 脑梗死 脑梗塞 (偏瘫|失语) 阿司匹林 (MRI|CT);
    佝偻病 小儿软骨病 (多汗|烦躁) (维生素D3|碳酸钙) X线; 肺结核 肺痨 (盗汗|咯血) (异烟肼|利福平) (CT|X线);
    心力衰竭 心衰 (气促|乏力) (呋塞米|螺内酯) 心脏彩超; 甲亢 甲状腺功能亢进症 (心悸|多汗) 甲巯咪唑 B超;
    *肾结石 肾石症 (血尿|恶心) 枸橼酸钾 (B超|CT); *鼻窦炎 副鼻窦炎 (鼻塞|流涕) 克拉霉素 (CT|MRI)"""
NESTED = """(患者|老人)(近日|昨晚|晨起)出现{bod}。; 因{bod}就诊，(已查|建议查){ite}。;
    (自诉|主诉){bod}(两|三|五)天，伴{sym}。"""
FLAT = """{dis}患者(常有|可出现){sym}。; (确诊|诊断为){dis}后(给予|使用){dru}。;
    {ite}(提示|结果符合){dis}，(已用|加用){dru}。; 因{sym}(入院|就诊)，(已查|建议查){ite}。;
    (使用|加用){dru}后{sym}(减轻|好转)。; (查体|体检)见{bod}(外观正常|未见异常)。"""
# A predicate's slot, the type of its object and its wordings.
RELATIONS = {
    "药物治疗": ("dru", "药物", "(可用|可选用|常用){}治疗"),
    "临床表现": ("sym", "症状", "(常表现为|可出现|常伴有){}"),
    "影像学检查": ("ite", "检查", "(应做|可行|需复查){}检查"),
    "同义词": ("alias", "疾病", "(又称|也叫|亦称){}"),
}
# A term, then its wordings in a diagnosis if they differ. The last two terms are not in the vocabulary.
TERMS = """高血压 血压高; 2型糖尿病 II型糖尿病; 心肌梗死 心梗; 心房颤动 房颤;
    心力衰竭 心衰; 脑梗死 脑梗; 肺恶性肿瘤 肺癌; 胃恶性肿瘤 胃Ca; 胆囊结石 胆结石; 慢性胃炎; 肺炎;
    甲状腺功能亢进症 甲亢; 支气管哮喘 哮喘; 高脂血症 高血脂; 缺铁性贫血; 慢性乙型肝炎 慢性乙肝;
    *肾结石 左肾结石; *骨质疏松 骨质疏松症; *肝囊肿 多发肝囊肿; *干眼症 双眼干眼; *腱鞘炎 拇指腱鞘炎"""
UNUSED = """低血压 1型糖尿病 心房扑动 呼吸衰竭 脑出血 心肌炎 肝恶性肿瘤 肺良性肿瘤 胆囊炎 急性胃炎 胃溃疡
    肺结核 甲状腺功能减退症 支气管扩张 高尿酸血症 溶血性贫血 慢性丙型肝炎 膀胱结石 骨髓炎 肾囊肿 肝硬化"""
CRITERIA = {
    "Disease": "(合并|既往患有|目前患有){dis}(者|的患者)",
    "Age": "(年龄|入组时年龄)(19|22|35|40)(至|～)(58|66|72|79)(岁|周岁)",
    "Consent": "(本人|家属|监护人)(已经|愿意|同意)(签署|书面签署)(本研究的|本试验的)知情同意文件",
    "Allergy Intolerance": "(已知|曾经|既往)对{dru}(过敏|不耐受)",
    "Pregnancy-related Activity": "(筛选时|入组时|试验期间)(已怀孕|正在哺乳|打算怀孕)的(女性|受试者)",
}
INTENTS = {
    "治疗方案": "{}(该怎么治疗|用什么办法治|吃哪种药能治)",
    "病因分析": "{}(多半是啥原因造成的|究竟由什么引起|的起因是什么)",
    "注意事项": "{}(平时要注意什么|有哪些忌口|要注意哪些事)",
    "医疗费用": "{}(看一次要多少钱|住院费用高不高|一年要花多少钱)",
    "就医建议": "{}(该挂哪个科|去哪家医院看好|要看什么门诊)",
}
ASK = "(请问|想问下|家人的|老人的|我这种|医生，)"
CATEGORIES = {
    "diabetes": "糖尿病|2型糖尿病",
    "hypertension": "高血压|*继发性高血压",
    "hepatitis": "乙肝|*丙肝",
}
OPEN_XML = "http://schemas.openxmlformats.org"


def rows(table: str, split: str) -> list[list[str]]:
    return [row.lstrip("*").split() for row in options(table) if split == "dev" or row[0] != "*"]


def case(dice: random.Random, split: str) -> dict[str, str]:
    """A disease with the names that go with it."""
    return dict(zip(SLOTS, [say(dice, name) for name in dice.choice(rows(DISEASES, split))], strict=True))


def entities(dice: random.Random, split: str, number: int) -> dict:
    nested = number % 4 == 0
    template = dice.choice(options(NESTED if nested else FLAT))
    if split == "train":
        template = {1: "初步诊断\u3000{dis}，伴{sym}。", 2: "家属已办好出院手续。"}.get(number, template)
    names = case(dice, split) | {"bod": say(dice, f"(腹部|腰部|右肩|小腿|颈部{'|脚踝' * (split == 'dev')})")}
    text, found = "", []
    for position, part in enumerate(re.split(r"[{}]", say(dice, template))):
        spans = [(part, names[part])] if position % 2 else []
        if nested and part == "bod":
            spans.insert(0, ("sym", names[part] + say(dice, "(疼痛|胀痛|麻木|肿胀)")))
        for kind, name in spans:
            end = len(text) + len(name) - 1
            found.append({"start_idx": len(text), "end_idx": end, "type": kind, "entity": name})
        text += spans[0][1] if spans else part
    return {"text": text, "entities": found}


def triples(dice: random.Random, split: str, number: int) -> dict:
    names, clauses, found = case(dice, split), [], []
    for predicate in dice.sample([*RELATIONS], 1 + number % 2):
        slot, kind, wording = RELATIONS[predicate]
        clauses.append(say(dice, wording).format(names[slot]))
        subject = {"Combined": False, "predicate": predicate, "subject": names["dis"], "subject_type": "疾病"}
        found.append({**subject, "object": {"@value": names[slot]}, "object_type": {"@value": kind}})
    topic = "{0}@{0}" if number % 12 == 0 else "{0}@本病" if number % 3 == 0 else "{0}"
    return {"text": topic.format(names["dis"]) + "，".join(clauses) + "。", "spo_list": found}


def diagnosis(dice: random.Random, split: str, number: int) -> dict:
    *listed, first, second = rows(TERMS, "dev")
    chosen = dice.sample(listed if split == "dev" else rows(TERMS, split), (1, 2, 1, 2, 3)[number % 5])
    if split == "dev" and number < 2:
        chosen[0] = (first, second)[number]
    text = say(dice, "(，|;|伴|合并)").join(dice.choice(row) for row in chosen)
    text = say(dice, f"(||初步诊断：|门诊诊断：|考虑){text}(||待复查|收住入院)")
    return {"text": text, "normalized_result": "##".join(row[0] for row in chosen)}


def criterion(dice: random.Random, split: str, number: int) -> dict:
    label = [*CRITERIA][(0, 1, 0, 2, 0, 3, 1, 0, 2, 4, 0, 1)[number % 12]]
    text = say(dice, f"( | |){dice.randint(1, 9)}(.|、|）){CRITERIA[label]}(；|。)")
    return {"label": label, "text": text.format(**case(dice, split))}


def question(dice: random.Random, intent: str, disease: str, opening: str = ASK) -> str:
    return say(dice, opening + INTENTS[intent] + "(？|)").format(disease)


def similarity(dice: random.Random, split: str, number: int) -> dict:
    category, same, (intent, other) = [*CATEGORIES][number % 3], number % 2, dice.sample([*INTENTS], 2)
    disease = dice.choice(rows(CATEGORIES[category].replace("|", ";"), split))[0]
    first, second = question(dice, intent, disease), question(dice, intent if same else other, disease, "")
    return {"text1": first, "text2": second, "label": str(same), "category": category}


def query(dice: random.Random, split: str, number: int) -> dict:
    label = [*INTENTS][(0, 1, 2, 3, 4, 0)[number % 6]]
    return {"query": question(dice, label, case(dice, split)["dis"]), "label": label}


def title(dice: random.Random, split: str, number: int) -> dict:
    """The same disease counts two, the same question one."""
    diseases, intents = dice.sample(rows(DISEASES, split), 2), dice.sample([*INTENTS], 2)
    label = number % 4
    found = question(dice, intents[1 - label % 2], diseases[label < 2][0], "(科普：|一文读懂：|医生解答：)")
    return {"query": question(dice, intents[0], diseases[0][0]), "title": found, "label": str(label)}


def queries(dice: random.Random, split: str, number: int) -> dict:
    """The second query asks something else (0), something narrower (1) or the same (2)."""
    label, disease, intents = (0, 1, 2, 0)[number % 4], case(dice, split)["dis"], dice.sample([*INTENTS], 2)
    opening = "(请问|想问下|)" + "(儿童|男性|女性)" * (label == 1)
    first = question(dice, intents[0], disease, "(请问|想问下|)")
    second = question(dice, intents[label == 0], disease, opening)
    return {"query1": first, "query2": second, "label": str(label)}


# A task's maker of records, the key of its answer and the prefix of its ids, if it has any.
TASKS = {
    "CMeEE": (entities, "entities", None),
    "CMeIE": (triples, "spo_list", None),
    "CHIP-CDN": (diagnosis, "normalized_result", None),
    "CHIP-CTC": (criterion, "label", "s"),
    "CHIP-STS": (similarity, "label", ""),
    "KUAKE-QIC": (query, "label", "s"),
    "KUAKE-QTR": (title, "label", "s"),
    "KUAKE-QQR": (queries, "label", "s"),
}


def write_json(path: Path, records: list[dict]) -> None:
    lines = [json.dumps(record, ensure_ascii=False) for record in records]
    write(path, lines if path.parent.name == "CMeIE" else ["[", ",\n".join(lines), "]"])


def write_task(folder: Path, dice: random.Random) -> None:
    (make, answer, prefix), seen = TASKS[folder.name], set()
    for split, size in {"train": 80, "dev": 24, "test": 6}.items():
        records = []
        while len(records) < size:
            record = make(dice, split, len(records))
            texts = tuple(text for key, text in record.items() if key.startswith(("text", "query", "title")))
            if texts not in seen and len(set(texts)) == len(texts) and all(8 <= len(t) <= 22 for t in texts):
                seen.add(texts)
                records.append({k: v for k, v in record.items() if (split, k) != ("test", answer)})
        dice.shuffle(records)
        if prefix is not None:
            records = [{"id": f"{prefix}{number}", **record} for number, record in enumerate(records, 1)]
        write_json(folder / f"{folder.name}_{split}.json", records)


def write_vocabulary(path: Path) -> None:
    """Writes the workbook's parts itself, uncompressed and undated, so that its bytes never vary."""
    terms = sorted([row[0] for row in rows(TERMS, "dev")[:-2]] + UNUSED.split())
    cell = '<c r="{}{}" t="inlineStr"><is><t>{}</t></is></c>'.format
    cells = "".join(
        f'<row r="{n}">{cell("A", n, f"X{n:02}.901")}{cell("B", n, term)}</row>'
        for n, term in enumerate(terms, 1)
    )
    main, office = f"{OPEN_XML}/spreadsheetml/2006/main", f"{OPEN_XML}/officeDocument/2006/relationships"
    link = f'<Relationships xmlns="{OPEN_XML}/package/2006/relationships">'
    link += f'<Relationship Id="rId1" Type="{office}/{{}}" Target="{{}}"/></Relationships>'
    kind = "application/vnd.openxmlformats-"
    override = (
        f'<Override PartName="/xl/{{}}.xml" ContentType="{kind}officedocument.spreadsheetml.{{}}+xml"/>'
    )
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{OPEN_XML}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{kind}package.relationships+xml"/>'
        f"{override.format('workbook', 'sheet.main')}{override.format('sheet1', 'worksheet')}</Types>",
        "_rels/.rels": link.format("officeDocument", "xl/workbook.xml"),
        "xl/_rels/workbook.xml.rels": link.format("worksheet", "sheet1.xml"),
        "xl/workbook.xml": f'<workbook xmlns="{main}" xmlns:r="{office}">'
        '<sheets><sheet name="Sheet1" sheetId="1" r:id="rId1"/></sheets></workbook>',
        "xl/sheet1.xml": f'<worksheet xmlns="{main}"><sheetData>{cells}</sheetData></worksheet>',
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in parts.items():
            member = zipfile.ZipInfo(name, (1980, 1, 1, 0, 0, 0))
            member.create_system = 3  # The default depends on the platform.
            archive.writestr(member, xml, zipfile.ZIP_STORED)


if __name__ == "__main__":
    root = (Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parent) / "sample-cblue"
    for task in TASKS:
        write_task(root / task, random.Random(task))
    schemas = [{"subject_type": "疾病", "predicate": k, "object_type": v[1]} for k, v in RELATIONS.items()]
    write_json(root / "CMeIE" / "53_schemas.json", schemas)
    write_vocabulary(root / "CHIP-CDN" / "ICD-10-sample.xlsx")
