"""One module for each kind of document. They run only in the sandbox.

Each has `describe(file, focus)`, and `contents(file)`, whose lines are equal for two files with equal content.
"""
