"""Where a library's parent is. That is a path of this machine, so it is in git's config and never in a commit."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from growshell.data_manager.library.identity import read_identity
from growshell.data_manager.library.repository import Library
from growshell.errors import BadInput
from growshell.evolution.lineage.sources import Repository, is_url, opened

_SETTING = "growshell.parent"
_SAY_WHERE = "Say where the parent is: growshell inherit --parent SOURCE"


def set_parent_source(library: Library, source: str) -> None:
    library.git("config", "--local", _SETTING, source)


@contextmanager
def opened_parent(library: Library, given: str | None) -> Iterator[Repository]:
    """The parent's history. A `given` source is remembered, once it proves to hold the commit of this birth."""
    identity = read_identity(library)
    if not identity.lineage:
        raise BadInput("This library has no parent. To take from another library: growshell learn SOURCE")
    parent = identity.lineage[-1]
    source = given or os.fsdecode(library.git("config", "--local", "--default=", "--get", _SETTING))[:-1]
    if not source:
        raise BadInput(f"This copy of the library does not know where {parent.name} is. {_SAY_WHERE}")
    if not is_url(source):
        source = os.path.realpath(os.path.expanduser(source))
        if not os.path.isdir(source):
            raise BadInput(f"{parent.name} is not at {source}. {_SAY_WHERE}")
    with opened(source) as repository:
        if not repository.has(parent.commit):
            raise BadInput(
                f"That library is not {parent.name}: it lacks the commit {parent.commit[:8]}, from which this one "
                f"descends. {_SAY_WHERE}"
            )
        if given:
            set_parent_source(library, source)
        yield repository
