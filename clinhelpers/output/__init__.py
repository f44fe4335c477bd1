"""The only code that puts files where a user keeps theirs.

It never replaces or deletes a file that clinhelpers did not write, or one that was edited since.
"""
