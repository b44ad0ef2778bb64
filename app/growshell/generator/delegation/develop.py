"""The recursion: plan a module, have its parts built, write it, run its tests, and go round again if they fail.

Each step is stored as it ends, so another process or another model can go on from there.
"""

import threading
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any

from growshell.data_manager.index.outline import outline
from growshell.data_manager.library.header import read_needs, with_needs
from growshell.data_manager.state.grants import Grant
from growshell.data_manager.state.tasks import Node, nodes_of, save_nodes
from growshell.events import Notice
from growshell.front import Quiet
from growshell.generator.delegation.manager import MOST_DEPTH, PartForm, Plan, Room, plan_for
from growshell.generator.delegation.project import Project
from growshell.generator.delegation.public import passing_on, with_named_functions
from growshell.generator.delegation.testing import failures_of, in_words, run_all
from growshell.generator.delegation.worker import write_module
from growshell.generator.json_reply import ADVICE, Misunderstood
from growshell.generator.spec import FunctionForm, needs_of, one_line
from growshell.models.usage import Meter
from growshell.runner.access import obtain
from growshell.shell import Shell
from growshell_validators.testfile import test_sources

ATTEMPTS_AT_THE_TOP, ATTEMPTS_BELOW = 6, 2
BUILDS_AT_ONCE = 4
"""At an endpoint. The embedded model is kept busy by one."""


class Delegation:
    def __init__(self, shell: Shell, project: Project, task_id: str, room: Room, grant: Grant, is_wish: bool) -> None:
        self._shell, self._project, self._task_id, self._room, self._is_wish = shell, project, task_id, room, is_wish
        self.grant = grant
        self._nodes = nodes_of(shell.home, task_id)
        self._turns = threading.Semaphore(BUILDS_AT_ONCE if shell.model.remote else 1)

    def run(self, objective: str) -> Node:
        """The top module, accepted or failed. A failed one gets all its attempts again."""
        name = self._project.name
        top = self._nodes.get(name) or Node(name, objective, manages=True)
        self._save(top._replace(state="waiting", attempt=0) if top.state == "failed" else top)
        self._obtain_grant()
        return self._develop(name)

    def _develop(self, module: str) -> Node:
        steps = {
            "waiting": self._begin,
            "planning": self._plan,
            "delegating": self._delegate,
            "writing": self._write,
            "testing": self._test,
        }
        while step := steps.get(self._nodes[module].state):
            shell = self._shell_for_a_step()
            try:
                step(shell, self._nodes[module])
            finally:
                if shell.usage.tokens:
                    self._change(module, tokens=self._nodes[module].tokens + shell.usage.tokens)
        node = self._nodes[module]
        self._shell.front.emit(Notice(f"{module}: {node.state}, with {node.tests} tests"))
        return node

    def _begin(self, shell: Shell, node: Node) -> None:
        self._change(node.module, state="planning" if node.manages else "writing")

    def _plan(self, shell: Shell, node: Node) -> None:
        unfinished = [part for part in self._parts(node) if part.state != "accepted"]
        self._shell.status(f"Planning {node.module}")
        try:
            with self._turns:
                plan = plan_for(shell, self._project, node, unfinished, self._room)
        except Misunderstood as error:
            self._try_again(node, [str(error).removesuffix(ADVICE)])
            return
        if not (node.depth or self._room.detailed):
            plan = with_named_functions(plan, self._project, node.objective)
        parts = {part.module: part._replace(state="waiting", attempt=0) for part in unfinished}
        changes = self._project.with_note(node.module, plan.notes)
        for form in plan.parts:
            part = self._part_for(node, form)
            parts[part.module] = part
            changes |= self._project.with_note(part.module, _assignment(form))
        changes |= {} if node.depth else self._header_for(node, plan)
        if changes:
            self._project.accept(changes, f"Plan {node.module}")
        self._save(node._replace(state="delegating", functions=self._own_functions(node, plan)), *parts.values())
        if not node.depth:
            self._obtain_grant()

    def _delegate(self, shell: Shell, node: Node) -> None:
        """A part starts as soon as those that it uses are accepted."""
        waiting = {part.module: part for part in self._parts(node) if part.state not in ("accepted", "failed")}
        running: dict[Future[Node], str] = {}
        with ThreadPoolExecutor(max(len(waiting), 1)) as pool:
            try:
                while True:
                    for part in [part for part in waiting.values() if self._is_ready(part)]:
                        running[pool.submit(self._develop, part.module)] = waiting.pop(part.module).module
                    if not running:
                        break
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        del running[future]
                        future.result()
            except KeyboardInterrupt:
                shell.front.cancel.set()
                raise
        unfinished = [part for part in self._parts(node) if part.state != "accepted"]
        if unfinished:
            problems = [problem for part in unfinished if part.state == "failed" for problem in part.problems]
            self._try_again(node, problems or ["The parts that are left use each other in a circle."])
        else:
            left = node.functions if node.depth or self._room.detailed else self._not_passed_on(node)
            self._change(node.module, state="writing" if left else "testing", functions=left)

    def _not_passed_on(self, top: Node) -> list[Any]:
        functions = {FunctionForm.model_validate(each).parsed().name: each for each in top.functions}
        source, passed = passing_on(self._project, list(functions))
        if source != self._project.text(file := self._project.file_of(top.module)):
            self._project.accept({file: source}, f"Write {top.module}")
        return [each for name, each in functions.items() if name not in passed]

    def _write(self, shell: Shell, node: Node) -> None:
        with self._turns:
            self._shell.status(f"Writing {node.module}")
            written = write_module(shell, self._project, node, self.grant, self._room, self._is_wish)
        # The user's tests will judge it. Before that, a manager that has an attempt left looks at its parts.
        is_last_chance = not (node.manages and node.depth) or node.attempt + 1 >= ATTEMPTS_BELOW
        if written.is_sure or (written.changes and self._project.users_tests and is_last_chance):
            self._project.accept(written.changes, f"Write {node.module}")
            self._change(node.module, state="testing", functions=())
        else:
            self._try_again(node, list(written.problems))

    def _test(self, shell: Shell, node: Node) -> None:
        """Below the top, a module has met its own tests as it was written, and no part may break them."""
        failures = {} if node.depth else failures_of(run_all(shell, self._project, self.grant))
        if failures:
            self._try_again(node, in_words(failures))
        else:
            tests = len(test_sources(self._project.text(self._project.tests_of(node.module))))
            self._change(node.module, state="accepted", problems=(), tests=tests)

    def _try_again(self, node: Node, problems: list[str]) -> None:
        """Its manager plans anew, or else it goes back to the manager above."""
        if lesson := self._project.with_note(node.module, f"An attempt failed. {one_line(problems[0])[:500]}"):
            self._project.accept(lesson, f"Note what failed in {node.module}")
        most = ATTEMPTS_BELOW if node.depth else ATTEMPTS_AT_THE_TOP
        state = "planning" if node.manages and node.attempt + 1 < most else "failed"
        self._change(node.module, state=state, attempt=node.attempt + 1, problems=problems[:8])

    def _part_for(self, node: Node, form: PartForm) -> Node:
        module = f"{node.module}.{form.name}"
        earlier = self._nodes.get(module) or Node(module, "")
        has_parts = any(name.startswith(f"{module}.") for name in (*self._project.modules(), *self._nodes))
        may_split = form.split and node.depth + 1 < MOST_DEPTH and self._project.is_folder(module)
        return earlier._replace(
            objective=form.objective,
            functions=[each.model_dump() for each in form.functions] or earlier.functions,
            uses=list(dict.fromkeys([*node.uses, *earlier.uses, *(f"{node.module}.{name}" for name in form.uses)])),
            shown=form.show,
            manages=may_split or has_parts,
            state="waiting",
            attempt=0,
            problems=node.problems,
        )

    def _own_functions(self, node: Node, plan: Plan) -> list[Any]:
        """A new module has the interface that it was given. In one that exists, the manager says what changes."""
        present = outline("", "", self._project.text(self._project.file_of(node.module))).public
        names = {function.signature.name for function in present}
        missing = [each for each in node.functions if FunctionForm.model_validate(each).parsed().name not in names]
        if node.depth and not names:
            return list(missing)
        stated = {each.parsed().name: each.model_dump() for each in plan.functions}
        return list(({FunctionForm.model_validate(each).parsed().name: each for each in missing} | stated).values())

    def _header_for(self, node: Node, plan: Plan) -> dict[str, str]:
        file = self._project.file_of(self._project.name)
        before = self._project.text(file)
        title = node.objective.strip().partition("\n")[0].lstrip("# ")
        source = before or f"{one_line(plan.description or title)[:300]!r}\n"
        needs = read_needs(source).plus(needs_of(plan.packages, (), (), ()))
        source = with_needs(source, needs) if plan.packages else source
        return {} if source == before else {file: source}

    def _obtain_grant(self) -> None:
        needs = read_needs(self._project.text(self._project.file_of(self._project.name)))
        self.grant = obtain(
            self._shell, self._project.name, needs, self.grant, self._nodes[self._project.name].objective
        )

    def _is_ready(self, part: Node) -> bool:
        return all(self._nodes[name].state == "accepted" for name in part.uses if name in self._nodes)

    def _parts(self, node: Node) -> list[Node]:
        return [each for each in list(self._nodes.values()) if each.parent == node.module]

    def _shell_for_a_step(self) -> Shell:
        """Its tokens count apart, and also against the task's budget."""
        self._shell.front.cancel.check()
        shell = Shell(self._shell.home, Quiet(self._shell.front), self._shell.settings)
        shell.is_task, shell.meter = True, Meter(self._shell.meter.budget, within=self._shell.meter)
        return shell

    def _change(self, module: str, **changes: Any) -> None:
        self._save(self._nodes[module]._replace(**changes))

    def _save(self, *nodes: Node) -> None:
        save_nodes(self._shell.home, self._task_id, nodes)
        self._nodes.update({node.module: node for node in nodes})


def _assignment(form: PartForm) -> str:
    lines = [form.objective.strip(), ""]
    for function in form.functions:
        details = [function.description, function.returns and f"Returns: {function.returns}"]
        lines.append(f"- `{function.signature}`: {' '.join(filter(None, details))}")
    return "\n".join(lines)
