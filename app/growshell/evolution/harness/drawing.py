"""The archive as text: the tree of variants, and one variant in full."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from textwrap import shorten

from growshell.data_manager.state.variants import Variant, all_variants
from growshell.home import Home
from growshell.resources.catalog import path_of, shipped

EMPTY = "The archive is empty. `growshell improve` fills it."


def archive_lines(home: Home, width: int = 70) -> list[str]:
    """`width` is that of what is said of an edit."""
    variants = all_variants(home)
    children = defaultdict(list)
    for variant in variants.values():
        children[variant.parent if variant.parent in variants else ""].append(variant)

    def lines(variant: Variant, own: str, theirs: str) -> Iterator[str]:
        yield f"{own}{variant.id}  {standing(variant)}  {shorten(variant.edit, width, placeholder='…')}".rstrip()
        for child in children[variant.id]:
            is_last = child is children[variant.id][-1]
            yield from lines(child, theirs + ("└─ " if is_last else "├─ "), theirs + ("   " if is_last else "│  "))

    return [line for root in children[""] for line in lines(root, "", "")] or [EMPTY]


def standing(variant: Variant) -> str:
    if not variant.works:
        return "mended nothing"
    score = f"{variant.right}/{variant.tried} right" if variant.tried else "not scored"
    change = f" ({variant.gain:+})" if variant.parent and variant.tried else ""
    return f"{score}{change}{f', {variant.verdict}' if variant.verdict else ''}"


def difference(before: Mapping[str, str], after: Mapping[str, str]) -> str:
    """Between two sets of overrides."""
    from growshell.gate.approval import unified

    return "".join(
        unified(path_of(name), before.get(name, shipped(name)), after.get(name, shipped(name)))
        for name in sorted({*before, *after})
    )
