"""The registered corpora, and loading them or a user's files."""
