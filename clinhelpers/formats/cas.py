"""UIMA CAS in JSON or XMI, as INCEpTION exports it. dkpro-cassis turns its UTF-16 offsets into characters."""

import re
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

from clinhelpers.document import Document, Span
from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import File, files_in, files_through_zips
from clinhelpers.formats.i2b2_xml import parse
from clinhelpers.formats.standoff import trim
from clinhelpers.formats.text import decode

NO_KIND = "UNSPECIFIED"
_ANNOTATION = "uima.tcas.Annotation"
_ENTITY_LAYER = re.compile(r"(webanno\.)?custom\..+|.+\.NamedEntity")
_LABEL_FEATURES = ("kind", "label", "value", "type", "category")
_REMARK = re.compile(r"(?i)comment|kommentar|^not(es?|iz)|merkung|identifier")
_XMI_ELEMENT = re.compile(r"http:///(\S+)\.ecore")


def is_cas(file: File) -> bool:
    if file.path.suffix.lower() == ".xmi":
        return True
    return file.path.suffix.lower() == ".json" and b"%FEATURE_STRUCTURES" in file.read().replace(b"\0", b"")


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
    documents: dict[tuple[Any, ...], Document] = {}
    for file in curated or files:
        folders = map(Path.resolve, file.path.absolute().parents)
        system = next((systems[folder] for folder in folders if folder in systems), None)
        own: Counter[str] = Counter()
        row = _document(_load(file, system), file, own)
        if documents.setdefault((row.group, row.text, *(row.spans or ())), row) is row:
            notes.update(own)
        else:
            notes["copies of a file skipped"] += 1
    if not documents:
        raise FormatError(source, None, "it holds no UIMA CAS in JSON or XMI")
    if versions := len(documents) - len({key[:2] for key in documents}):
        notes["further annotations of the same document, kept in its split"] += versions
    return list(documents.values())


def _load(file: File, system: File | None) -> Any:
    import cassis  # Only this format needs it.

    content = decode(file.read(), file.path)
    for own in (file, system) if file.path.suffix.lower() == ".xmi" else ():
        if own and "<!ENTITY" in decode(own.read(), own.path):
            raise FormatError(own.path, None, "it declares an XML entity, which is not supported")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Offsets are checked later, by a message without text.
            if file.path.suffix.lower() == ".json":
                return cassis.load_cas_from_json(content)
            content = re.sub(r"\A\s*<\?xml[^>]*>", "", content)  # Its encoding no longer applies.
            types = cassis.load_typesystem(decode(system.read(), system.path)) if system else None
            return cassis.load_cas_from_xmi(content, types or _types_in(content, file.path), lenient=True)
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
        if _ENTITY_LAYER.fullmatch(name) or name.endswith(".DocumentMetaData"):
            layer = (
                types.get_type(name) if types.contains_type(name) else types.create_type(name, _ANNOTATION)
            )
            for feature in set(element.keys()) - {"xmi:id", *(known.name for known in layer.all_features)}:
                types.create_feature(layer, feature, "uima.cas.String")
    return types


def _document(cas: Any, file: File, notes: Counter[str]) -> Document:
    if not isinstance(text := cas.sofa_string, str):
        raise FormatError(file.path, None, "the CAS has no text")
    spans, title = [], None
    for found in cas.select(_ANNOTATION):
        title = title or getattr(found, "documentTitle", None)
        is_relation = getattr(found, "Governor", None) is not None
        if not _ENTITY_LAYER.fullmatch(found.type.name) or is_relation:
            continue
        start, end = found.begin or 0, found.end or 0
        if not 0 <= start <= end <= len(text):
            raise FormatError(file.path, None, f"an annotation at {start} to {end} lies outside the text")
        if text[start:end].strip():
            spans.append(Span(*trim(text, start, end, notes), _label(found, file, notes)))
        else:
            notes["empty annotations skipped"] += 1
    return Document(title or file.path.name, text, sorted(spans), title or str(file.path.with_suffix("")))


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
    if not (label := (getattr(found, (usual or names)[0]) or "").strip()):
        notes[f"spans without a kind, labelled {NO_KIND}"] += 1
    if len(label.split()) > 5:  # Labels are shown and stored.
        raise FormatError(
            file.path, None, f"{(usual or names)[0]} of {found.type.short_name} holds free text"
        )
    return label or NO_KIND
