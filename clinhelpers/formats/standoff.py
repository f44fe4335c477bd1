"""Checking an annotation's position against the text that it quotes."""


def same_mention(quoted: str, found: str) -> bool:
    """Annotation tools change case, spacing and quotation marks, so those are not compared."""
    return _essence(quoted) == _essence(found)


def _essence(text: str) -> str:
    return "".join(text.casefold().replace('"', "").split())
