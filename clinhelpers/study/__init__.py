"""Corpus x model x seed: planning runs, executing them and storing them."""
