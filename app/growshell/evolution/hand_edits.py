"""What the user wrote into a module by hand, and carrying it over to a model's next version."""

import ast
import io
import re
import tokenize
from collections.abc import Collection
from itertools import pairwise

from growshell.data_manager.index.entries import Entry
from growshell.gate.history import Step, as_text, steps_of
from growshell.shell import Shell
from growshell_validators.syntax import parse, parsed

_BY_HAND = ("Accept the edit of ", "Keep the hand edit of ")


def handwritten(shell: Shell, entry: Entry) -> list[str]:
    """The lines of the module that came from a hand edit, checked or not."""
    steps, source = [step for step in steps_of(shell.library, entry.name) if step.number], shell.source(entry)

    def text_at(step: Step) -> str:
        return as_text(shell.library.read_at(step.commit, step.entry.path))

    edits = [(text_at(a), text_at(b)) for a, b in pairwise(steps) if not b.mark or b.subject.startswith(_BY_HAND)]
    edits += [(text_at(step), source) for step in steps[-1:]]
    written = dict.fromkeys(line for before, after in edits for line in lost(after.split("\n"), before))
    gone = set(lost(written, source))
    return [line for line in written if line not in gone]


def lost(lines: Collection[str], source: str) -> list[str]:
    """Those of `lines` that `source` lacks, however it spaces or quotes them."""
    present = {_essence(line) for line in source.split("\n")}
    return [line.strip() for line in lines if line.strip() and _essence(line) not in present]


def carried_over(current: str, revised: str, function: str, by_hand: Collection[str]) -> str:
    """`revised` with the comments and the docstring that models leave out when they write `function` again."""
    old, new = _function(current, function), _function(revised, function)
    if old is None or new is None:
        return revised
    old_lines, lines = current.split("\n"), revised.split("\n")
    comments = [(line, text) for line, text in _comments(current) if old.lineno <= line <= (old.end_lineno or 0)]
    body = new.body[ast.get_docstring(new) is not None :] or new.body
    start, end = body[0].lineno - 1, new.end_lineno or 0
    code = dict(enumerate(old_lines, 1)) | {
        number: old_lines[number - 1].rpartition(text)[0] for number, text in comments
    }
    for number, text in (comment for comment in comments if comment[1] not in revised):
        beside, after = code[number], (line for later, line in code.items() if later > number and line.strip())
        anchor = _essence(beside if beside.strip() else next(after, ""))
        place = next((place for place in range(start, end) if anchor and _essence(lines[place]) == anchor), None)
        if place is not None and beside.strip():
            lines[place] += f"  {text}"
        elif place is not None or old_lines[number - 1].strip() in by_hand:
            place = start if place is None else place
            lines.insert(place, lines[place].removesuffix(lines[place].lstrip()) + text)
            start, end = start + (place == start), end + 1
    text = "\n".join(lines)
    # A comment that landed inside a string or a continued line would change the code.
    if (tree := parsed(text)) is None or ast.dump(tree) != ast.dump(parse(revised)):
        text = revised
    return _with_docstring(text, function, old, old_lines, by_hand)


def _with_docstring(
    source: str, function: str, old: ast.FunctionDef, old_lines: list[str], by_hand: Collection[str]
) -> str:
    """A docstring of one line that a model wrote gives way to the new one. Any other stays."""
    new, lines = _function(source, function), source.split("\n")
    if new is None or ast.get_docstring(old) is None or ast.get_docstring(new) is None:
        return source
    theirs, mine = old.body[0], new.body[0]
    written = old_lines[theirs.lineno - 1 : theirs.end_lineno]
    if len(written) == 1 and written[0].strip() not in by_hand:
        return source
    lines[mine.lineno - 1 : mine.end_lineno] = [" " * mine.col_offset + written[0].lstrip(), *written[1:]]
    return "\n".join(lines) if parsed("\n".join(lines)) else source


def _function(source: str, name: str) -> ast.FunctionDef | None:
    tree = parsed(source)
    found = [node for node in (tree.body if tree else ()) if isinstance(node, ast.FunctionDef) and node.name == name]
    return found[-1] if found else None


def _comments(source: str) -> list[tuple[int, str]]:
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    return [(token.start[0], token.string) for token in tokens if token.type == tokenize.COMMENT]


def _essence(line: str) -> str:
    return re.sub(r"\s", "", line).replace("'", '"')
