"""Random values that a second run can repeat, so that an id which was shown for approval is also the one kept."""

import hashlib
import os
import random
from itertools import count


def seed_randomness(seed: str) -> None:
    """`seed` is itself random and long, so `uuid` and `secrets` stay unguessable."""
    draws = count()

    def urandom(size: int, /) -> bytes:
        return hashlib.shake_256(f"{seed} {next(draws)}".encode()).digest(size)

    os.urandom = urandom
    random._urandom = urandom  # type: ignore[attr-defined]
    random.seed(urandom(32))
