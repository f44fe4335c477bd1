"""What the XML formats share: finding their files, and parsing XML that is not quite well formed."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from clinhelpers.errors import FormatError
from clinhelpers.formats.archive import files_in
from clinhelpers.formats.text import decode

_CDATA_OR_BARE_AMPERSAND = re.compile(
    r"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z))|&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)"
)
_LATE_DECLARATION = re.compile(r"\A(\s+)(<\?xml\s[^>]*>)")


class Node(Element):
    line: int


def read_xml_files(source: Path, notes: Counter[str]) -> Iterator[tuple[Path, str]]:
    """The text of one file, or of each in a folder or archive."""
    files = files_in(source, ".xml")
    if not files:
        raise FormatError(source, None, "it holds no .xml files")
    # The test set of 2012 has its gold standard in merged_xml, and other versions of a note may lie beside.
    merged = {file.path.parent for file in files if file.path.parent.name == "merged_xml"}
    gold = [f for f in files if f.path.parent in merged or f.path.parent.parent / "merged_xml" not in merged]
    if len(gold) < len(files):
        notes["files in folders beside merged_xml skipped"] += len(files) - len(gold)
    seen = set()
    for file in gold:
        text = decode(file.read(), file.path)
        if (file.path.name, text) in seen:
            notes["copies of a file skipped"] += 1
        else:
            seen.add((file.path.name, text))
            yield file.path, text


def parse(text: str, path: Path, notes: Counter[str]) -> Node:
    """The root element. Every line end becomes LF, and only XML's own five entities are known."""

    def escape(match: re.Match[str]) -> str:
        if not match[1]:
            notes["bare ampersands escaped"] += 1
        return match[1] or "&amp;"

    def open_element(tag: str, attributes: dict[str, str]) -> None:
        node = builder.start(tag, attributes)
        assert isinstance(node, Node)
        node.line = parser.CurrentLineNumber

    def refuse_entity(*_: object) -> None:
        raise FormatError(path, parser.CurrentLineNumber, "it declares an XML entity, which is not supported")

    builder, parser = TreeBuilder(Node), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = open_element, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    try:
        parser.Parse(_CDATA_OR_BARE_AMPERSAND.sub(escape, _LATE_DECLARATION.sub(r"\2\1", text)), True)
    except expat.ExpatError as error:
        raise FormatError(path, error.lineno, f"broken XML: {expat.ErrorString(error.code)}") from None
    root = builder.close()
    assert isinstance(root, Node)
    return root


def children(node: Node, pattern: str = "*") -> list[Node]:
    return [child for child in node.iterfind(pattern) if isinstance(child, Node)]


def text_element(note: Node, path: Path) -> Node:
    found = children(note, "TEXT")
    if len(found) != 1:
        raise FormatError(path, note.line, f"a note needs one TEXT element, and this has {len(found)}")
    return found[0]


def note_text(note: Node, path: Path) -> str:
    """The text that standoff annotations point into."""
    body = text_element(note, path)
    if markup := children(body):
        raise FormatError(path, markup[0].line, "the note holds markup; put its text into a CDATA section")
    return body.text or ""
