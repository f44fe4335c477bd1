"""The most that a corpus may hold. docs/data.md states these."""

MAX_DOCUMENTS = 5_000_000
MAX_CHARACTERS = 2_000_000  # Of one document.
MAX_COLUMNS = MAX_LABELS = 10_000
