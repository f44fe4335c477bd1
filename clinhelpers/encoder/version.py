"""The version of the arithmetic that all tasks share."""

# Part of the key of every run that uses an encoder. Raise it when a change to tokenising, the forward pass,
# dropout or the training loop moves results, so that older runs are not reused.
ENGINE_VERSION = 2
