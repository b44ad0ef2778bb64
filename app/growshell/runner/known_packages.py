"""The well-known packages for tables, documents, images and charts. One approval covers them for all capabilities."""

from collections.abc import Iterable
from typing import NamedTuple

EVERY_CAPABILITY = "every-capability"
"""The name under which that approval is among the grants."""


class KnownPackage(NamedTuple):
    name: str
    module: str
    purpose: str
    suffixes: tuple[str, ...] = ()
    """Of the files that it is for."""


KNOWN = (
    KnownPackage("openpyxl", "openpyxl", "workbooks", (".xlsx", ".xlsm")),
    KnownPackage("python-docx", "docx", "Word documents", (".docx",)),
    KnownPackage("pypdf", "pypdf", "PDF", (".pdf",)),
    KnownPackage("pillow", "PIL", "images", (".jpg", ".jpeg", ".png", ".gif", ".webp", ".tif", ".tiff", ".bmp")),
    KnownPackage("matplotlib", "matplotlib", "charts"),
    KnownPackage("pandas", "pandas", "data frames"),
)
WELL_KNOWN = tuple(package.name for package in KNOWN)


def known_among(names: Iterable[str]) -> list[KnownPackage]:
    """By their own names or by those of their modules."""
    wanted = {name.lower() for name in names}
    return [package for package in KNOWN if package.name in wanted or package.module.lower() in wanted]


def packages_for(text: str) -> list[KnownPackage]:
    """Those for the kinds of file that `text` mentions."""
    return [package for package in KNOWN if any(suffix in text.lower() for suffix in package.suffixes)]
