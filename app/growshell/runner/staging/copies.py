"""Another program cannot be led into a stage's links, so it gets real copies of the files."""

import os
import shutil
import stat
from collections import defaultdict

from growshell.runner.staging.scope import Scope, ancestors

MOST_BYTES = 256 * 2**20
MOST_FILES = 20_000


def copy_in(scope: Scope, tree: str) -> tuple[str, ...]:
    """Put copies in place of the links, the smallest named path first. Gives the named paths past the limits."""
    files = defaultdict(list)
    for path, stamp in scope.originals.items():
        if stat.S_ISREG(stamp.mode) or stat.S_ISLNK(stamp.mode):
            files[next(each for each in (path, *ancestors(path)) if each in scope.named)].append(path)
    sizes = {named: sum(scope.originals[path].size for path in paths) for named, paths in files.items()}
    uncopied, size, count = [], 0, 0
    for named in sorted(sizes, key=lambda named: sizes[named]):
        if size + sizes[named] > MOST_BYTES or count + len(files[named]) > MOST_FILES:
            uncopied.append(named)
            continue
        size, count = size + sizes[named], count + len(files[named])
        for path in files[named]:
            if os.path.islink(path) or os.access(path, os.R_OK):
                os.unlink(tree + path)
                shutil.copy2(path, tree + path, follow_symlinks=False)
    return tuple(uncopied)
