"""Tasks as rows, for the command and the app."""

from growshell.data_manager.state.tasks import QueuedTask, nodes_of, state_in_words
from growshell.home import Home


def task_row(home: Home, task: QueuedTask) -> dict[str, object]:
    tokens = max(task.tokens, sum(node.tokens for node in nodes_of(home, task.id).values()))
    return {"id": task.id, "kind": task.kind, "name": task.name, "state": state_in_words(home, task), "tokens": tokens}


def node_rows(home: Home, task: QueuedTask) -> list[dict[str, object]]:
    nodes = sorted(nodes_of(home, task.id).values(), key=lambda node: node.module.split("."))
    if task.state != "running":
        nodes = [node if node.state in ("accepted", "failed") else node._replace(state="waiting") for node in nodes]
    return [{"module": node.module, "state": node.state, "tests": node.tests, "tokens": node.tokens} for node in nodes]


def tree_lines(rows: list[dict[str, object]]) -> list[str]:
    names = ["  " * str(row["module"]).count(".") + str(row["module"]).rpartition(".")[2] for row in rows]
    width = max(map(len, names), default=0)
    return [
        f"{name:{width}}  {row['state']:10}  {row['tests']:3} tests  {row['tokens']:9,} tokens"
        for name, row in zip(names, rows, strict=True)
    ]
