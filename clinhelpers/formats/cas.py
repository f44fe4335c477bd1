"""UIMA CAS in JSON or XMI, as INCEpTION exports it. dkpro-cassis turns its UTF-16 offsets into characters."""

import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from clinhelpers.document import Document
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import File, files_in, files_through_zips, without_suffix
from clinhelpers.formats.i2b2_xml import parse
from clinhelpers.formats.offsets import Annotation
from clinhelpers.formats.standoff import ATTRIBUTES, RELATIONS, Draft, place, without_copies
from clinhelpers.formats.text import decode, suffix_of

NO_KIND = "UNSPECIFIED"
_ANNOTATION = "uima.tcas.Annotation"
_ENTITY_LAYER = re.compile(r"(webanno\.)?custom\..+|.+\.NamedEntity")
_LABEL_FEATURES = ("kind", "label", "value", "type", "category")
_REMARK = re.compile(r"(?i)comment|kommentar|^not(es?|iz)|merkung|identifier")
_XMI_ELEMENT = re.compile(r"http:///(\S+)\.ecore")


def is_cas(file: File) -> bool:
    suffix = suffix_of(file.path)
    mark = b"%FEATURE_STRUCTURES" if suffix == ".json" else b"<xmi:XMI"
    return suffix == ".xmi" or mark in file.read().replace(b"\0", b"")


def holds_cas(source: Path) -> bool:
    return any(map(is_cas, files_through_zips(source, ".json", ".xmi")))


def read_cas(source: Path, notes: Counter[str]) -> list[Document]:
    """A document per file, with the spans of its custom and named-entity layers. A byte-order mark stays."""
    every = files_through_zips(source, ".json", ".xmi", ".xml")
    every += files_in(beside) if (beside := source.resolve().parent / "TypeSystem.xml").is_file() else []
    systems = {own.path.parent.resolve(): own for own in every if own.path.name.lower() == "typesystem.xml"}
    files = [file for file in every if is_cas(file) and "INITIAL_CAS" not in str(file.path)]
    curated = [file for file in files if "curation" in file.path.relative_to(source).parts]
    if curated and len(curated) < len(files):
        notes["files outside the folder curation skipped"] += len(files) - len(curated)
    if not files:
        raise FormatError(source, None, "it holds no UIMA CAS in JSON or XMI")

    @cache
    def types_for(folder: Path) -> Any:
        folders = map(Path.resolve, (folder, *folder.parents))
        return next((_type_system(systems[own]) for own in folders if own in systems), None)

    drafts, counts = [], []
    for file in curated or files:
        cas = _load(file, None if suffix_of(file.path) == ".json" else types_for(file.path.absolute().parent))
        counts.append(Counter[str]())
        drafts.append(_draft(cas, file, counts[-1]))
    counts_by_document = dict(zip(place(drafts, notes), counts, strict=True))
    documents = without_copies(counts_by_document, notes)
    for document in documents:
        notes.update(counts_by_document[document])
    return documents


def _type_system(file: File) -> Any:
    import cassis  # Only this format needs it.

    with _cassis_errors(file):
        return cassis.load_typesystem(_xml_of(file))


def _load(file: File, types: Any) -> Any:
    import cassis

    with _cassis_errors(file):
        if suffix_of(file.path) == ".json":
            return cassis.load_cas_from_json(decode(file.read(), file.path))
        content = _xml_of(file)
        return cassis.load_cas_from_xmi(content, types or _types_in(content, file.path), lenient=True)


def _xml_of(file: File) -> str:
    content = decode(file.read(), file.path)
    if "<!ENTITY" in content:
        raise FormatError(file.path, None, "it declares an XML entity, which is not supported")
    return re.sub(r"\A\s*<\?xml[^>]*>", "", content)  # Its encoding no longer applies.


@contextmanager
def _cassis_errors(file: File) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Offsets are checked later, by a message without text.
            yield
    except FormatError:
        raise
    except Exception as error:  # cassis raises many kinds, and their messages may quote the text.
        cause = f"dkpro-cassis cannot read it as a UIMA CAS ({type(error).__name__}); export it again"
        raise FormatError(file.path, getattr(error, "lineno", None), cause) from None


def _types_in(content: str, path: Path) -> Any:
    """For XMI that comes without its TypeSystem.xml: the layers with offsets, as their elements show them."""
    import cassis

    root, types = parse(content, path, Counter()), cassis.TypeSystem()
    for element in root:
        prefix, _, short = element.tag.partition(":")
        package = _XMI_ELEMENT.fullmatch(root.get(f"xmlns:{prefix}", ""))
        name = f"{package[1].replace('/', '.')}.{short}" if package else ""
        is_link = "sofa" not in element.attrib  # It belongs to a span, and has no offsets.
        if (_ENTITY_LAYER.fullmatch(name) and not is_link) or name.endswith(".DocumentMetaData"):
            layer = (
                types.get_type(name) if types.contains_type(name) else types.create_type(name, _ANNOTATION)
            )
            for feature in set(element.keys()) - {"xmi:id", *(known.name for known in layer.all_features)}:
                types.create_feature(layer, feature, "uima.cas.String")
    return types


def _draft(cas: Any, file: File, notes: Counter[str]) -> Draft:
    if not isinstance(text := cas.sofa_string, str):
        raise FormatError(file.path, None, "the CAS has no text")
    annotations, title = [], None
    for found in cas.select(_ANNOTATION):
        title = title or getattr(found, "documentTitle", None)
        if not _ENTITY_LAYER.fullmatch(found.type.name):
            continue
        start, end = found.begin or 0, found.end or 0
        if getattr(found, "Governor", None) is not None:
            notes[RELATIONS] += 1
        elif start == end:  # INCEpTION offers spans of no width.
            notes["empty annotations skipped"] += 1
        else:
            annotations.append(Annotation(_label(found, file, notes), ((start, end),)))
    document = Document(title or file.path.name, text, group=title or str(without_suffix(file.path)))
    return Draft(document, sorted(annotations), file.path)


def _label(found: Any, file: File, notes: Counter[str]) -> str:
    """A layer without a feature for it is its own label."""
    names = [
        feature.name for feature in found.type.all_features if feature.rangeType.name == "uima.cas.String"
    ]
    names = [name for name in names if not _REMARK.search(name)]
    usual = [name for wanted in _LABEL_FEATURES for name in names if name.lower().rstrip("_") == wanted]
    if not names:
        return found.type.short_name
    if not usual and len(names) > 1:
        cause = f"the label of {found.type.short_name} could be {' or '.join(names)}; call that feature label"
        raise FormatError(file.path, None, cause)
    notes.update(ATTRIBUTES for name in names if name != (usual or names)[0] and getattr(found, name))
    if not (label := (getattr(found, (usual or names)[0]) or "").strip()):
        notes[f"spans without a kind, labelled {NO_KIND}"] += 1
    if len(label.split()) > 5:  # Labels are shown and stored.
        raise FormatError(
            file.path, None, f"{(usual or names)[0]} of {found.type.short_name} holds free text"
        )
    return label or NO_KIND
