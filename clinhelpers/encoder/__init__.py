"""Checkpoints, windows, packing and attention: the only place that knows devices."""
