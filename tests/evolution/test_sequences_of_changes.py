"""Random sequences of changes keep the library, the index and the data consistent."""

import os
import random

import pytest

from growshell.data_manager.index.outline import outline
from growshell.data_manager.library.evidence import standing
from growshell.front import Unattended
from growshell.runner.data import read_data, rows_of
from growshell.settings import save_settings
from growshell.shell import Shell
from tests.evolution.modules import EXPENSES, add, everything_in_git, file_of, script_revision, snapshot, waiting

SEEDS = range(int(os.environ.get("GROWSHELL_TEST_SEEDS", 2)))
STEPS = 14


def source_for(field, scale):
    stores = EXPENSES.replace('{"amount": amount}', f'{{"{field}": amount * {scale}}}')
    return stores.replace('row["amount"] for row in db.all())', f'row["{field}"] for row in db.all()) / {scale}')


def migration_for(old, new):
    return "\n\n".join(
        f'def {name}(row):\n    return {{"{to}": row["{of}"] * {up} / {down}}}\n'
        for name, (of, down), (to, up) in (("migrate", old, new), ("revert", new, old))
    )


SHAPES = [("amount", 1), ("halves", 2), ("quarters", 4)]


class Walk:
    def __init__(self, cli, server, home, seed):
        self.cli, self.server, self.home, self.chance = cli, server, home, random.Random(seed)
        self.amounts, self.edits = [], []
        add(cli, "expenses", source_for(*SHAPES[0]))
        self.spend()

    @property
    def present(self):
        return any(self.home.library.rglob("expenses.py"))

    @property
    def shape(self):
        return next(shape for shape in SHAPES if f'"{shape[0]}":' in file_of(self.home, "expenses").read_text())

    def spend(self):
        amount = self.chance.randint(1, 99)
        assert self.cli("run", "expenses.add", "--amount", amount).code == 0
        self.amounts.append(amount)

    def migrate(self):
        new = self.chance.choice([shape for shape in SHAPES if shape != self.shape])
        return add(self.cli, "expenses", source_for(*new), migration=migration_for(self.shape, new))

    def forget_to_migrate(self):
        ran = add(self.cli, "expenses", source_for("lost", 3), None, "--yes")
        assert ran.code == 3
        return ran

    def revise(self):
        (field, scale), name = self.shape, f"top_{self.chance.randrange(10**6)}"
        tests = [f"def test_{n}(db):\n    add(db, {n})\n    assert {name}(db) == {n}" for n in (1, 2, 3)]
        code = f"def {name}(db):\n    return max(row['{field}'] for row in db.all()) / {scale}"
        script_revision(self.server, f"{name}(db: TinyDB) -> float", code, "\n".join(tests))
        return self.cli("revise", "expenses", "give the largest too")

    def edit(self):
        self.edits.append(f"# note {len(self.edits)} by hand")
        with file_of(self.home, "expenses").open("a") as file:
            file.write(f"{self.edits[-1]}\n")

    def jump(self):
        return self.cli("rollback", "expenses", "--to", self.chance.randint(1, 4))

    def review(self):
        save_settings(self.home, {"review_all": self.chance.random() < 0.6})

    def decide(self):
        if ids := waiting(self.cli):
            return self.cli("proposals", self.chance.choice(["accept", "accept", "reject"]), self.chance.choice(ids))
        return self.review()

    def step(self):
        commands = [("rollback", "expenses"), ("retire", "expenses"), ("check",), ("freeze", "--off", "expenses")]
        commands += [("freeze", "expenses")] * (self.chance.random() < 0.3)
        own = [self.spend, self.migrate, self.migrate, self.forget_to_migrate, self.revise, self.edit, self.jump]
        choice = self.chance.choice([*own, *commands, self.decide, self.decide])
        if not self.present:
            choice = self.chance.choice([("restore", "expenses", "--yes"), self.decide])
        before = snapshot(self.home)
        ran = choice() if callable(choice) else self.cli(*choice)
        assert ran is None or "fault in growshell" not in ran.err
        assert ran is None or ran.code == 0 or snapshot(self.home) == before

    def check(self):
        shell = Shell(self.home, Unattended())
        assert len(rows_of(read_data(self.home, "expenses"))) == len(self.amounts)
        on_disk = [outline("expenses", "general", path.read_bytes()) for path in self.home.library.rglob("expenses.py")]
        assert shell.index.entries() == on_disk
        kept = everything_in_git(self.home) + "".join(map(shell.source, on_disk))
        assert all(edit in kept for edit in self.edits)
        for entry in on_disk:
            assert self.cli("run", "expenses.total").out == f"{sum(self.amounts)}\n"
            assert standing(shell.library, entry) == "unverified" or not shell.library.git("status", "--porcelain")


@pytest.mark.parametrize("seed", SEEDS)
def test_any_sequence_of_changes_keeps_every_row_every_edit_and_the_index(cli, server, home, seed):
    walk = Walk(cli, server, home, seed)
    for _ in range(STEPS):
        walk.step()
        walk.check()
