"""Naming one sheet of a workbook."""

import os
import re
from pathlib import Path


def split_sheet(path: Path) -> tuple[Path, str | None]:
    """`book.xlsx#March` names a sheet, unless a file is called that."""
    found = re.fullmatch(r"(?i)(.+\.(?:xls[xmb]?|ods))#(.+)", path.name)
    return (path.with_name(found[1]), found[2]) if found and not os.path.lexists(path) else (path, None)
