"""Witnesses: programs written from the request alone. If the spec or its arguments are wrong, they will differ."""

import ast

from growshell.data_manager.phrasings.spans import spans
from growshell.generator.inputs import content_of, shapes
from growshell.generator.matrix import Matrix
from growshell.generator.task import Task
from growshell.models.interface import Prompt, Reply
from growshell.prompts import FENCE, render
from growshell.runner.replay import hidden_call
from growshell_validators.agreement import ran
from growshell_validators.answers import Vote, same_answer, vote_on
from growshell_validators.matrix import Cell
from growshell_validators.mending import code_in, tidy_candidate
from growshell_validators.signature import Signature
from growshell_validators.syntax import parsed

FEWEST_WITNESSES = 2
"""Enough where they, and all else, agree."""
FIRST_WITNESSES = 3
FURTHER_WITNESSES = 4
"""Sampled when the first are not for the answer, before anything is declined on their word."""
_NO_ANSWER = ("None", "Path", "list[Path]")
_PLAIN_TYPES = ("str", "int", "float", "bool", "date", "datetime")


class Witnesses:
    def __init__(self, task: Task, matrix: Matrix, look: str) -> None:
        self._task, self._matrix, self._look = task, matrix, look
        self._content = content_of(task)
        main = task.spec.main.signature
        parameters = tuple(each._replace(default=None) for each in main.inputs if each.name in self._content)
        self._signature = Signature("answer", parameters, "")
        self._answers: list[object] = []
        self.sources: list[str] = []
        """Of those that gave an answer."""
        self.sampled = 0

    @property
    def can_check(self) -> bool:
        """Whether the request has one right answer, which needs nothing that only the spec knows of."""
        task, spec = self._task, self._task.spec
        alone = not (spec.keeps_data or task.uses_web or spec.uses)
        alone = alone and not (spec.needs.programs or task.asks or spec.is_stream)
        has_answer = spec.is_exact and spec.main.signature.returns not in _NO_ANSWER
        return bool(task.question and task.call) and alone and has_answer

    @property
    def are_split(self) -> bool:
        return any(not same_answer(self._answers[0], answer) for answer in self._answers)

    def prompts(self, count: int) -> list[Prompt]:
        if not self.can_check or count < 1:
            return []
        task, seed = self._task, self.sampled
        self.sampled += count
        messages = render(
            "witness",
            question=task.question,
            signature=self._signature,
            notes=[self._look] if self._look else shapes(task),
            packages=task.spec.needs.packages,
            form=self._form(),
            strong=task.has_strong_model,
        )
        first_line = "" if self._content else _first_line(task.question)  # it could hide a parameter
        opening = f"{FENCE}def {self._signature}:\n{first_line}"
        return [Prompt("witness", messages, 1200, 0.7, count, seed, opening=opening, stop=("\n```", "\nprint("))]

    def take(self, reply: Reply) -> None:
        source = tidy_candidate(code_in(reply.text), {self._signature: "The answer."})
        if reply.problem or not computes(source):
            return
        ((cell,),) = self._matrix.run([source], [hidden_call(self._signature, self._content, {})])
        if ran(cell) and cell.returned[0] is not None:
            self._answers.append(cell.returned[0])
            self.sources.append(source)

    def vote(self, cell: Cell | None) -> Vote:
        """How they stand to what a program did on the real call. They have no say on changes to files."""
        if cell is None or cell.effects or not ran(cell):
            return Vote()
        return vote_on(cell.returned[0], self._answers)

    def _form(self) -> str:
        """A collection can be laid out in many right ways, so they are told which. A plain type would lead them."""
        main = self._task.spec.main
        if main.signature.returns in _PLAIN_TYPES:
            return ""
        return f"{main.signature.returns} {main.returns}".strip()


def _first_line(question: str) -> str:
    """A small model that has the request's text in a variable works on it, where it would else write out a guess."""
    quoted = [span.text[1:-1] for span in spans(question) if span.kind == "quoted"]
    return f"    text = {quoted[0]!r}\n" if len(quoted) == 1 else ""


def computes(source: str) -> bool:
    """A program that only returns a literal gives the model's opinion, which counts for nothing."""
    tree = parsed(source)
    working = (ast.Call, ast.BinOp, ast.Compare, ast.Subscript, ast.For, ast.While, ast.comprehension, ast.JoinedStr)
    bodies = [node.body for node in (tree.body if tree else ()) if isinstance(node, ast.FunctionDef)]
    statements = [statement for body in bodies for statement in _reachable(body)]
    return any(isinstance(node, working) for statement in statements for node in ast.walk(statement))


def _reachable(body: list[ast.stmt]) -> list[ast.stmt]:
    returns = [place for place, statement in enumerate(body) if isinstance(statement, ast.Return)]
    return body[: returns[0] + 1] if returns else body
