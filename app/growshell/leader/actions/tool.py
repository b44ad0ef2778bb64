"""tool: call a tool of an MCP server that the user has connected."""

import json
from typing import Literal

from growshell.data_manager.state.connections import Connection, Tool, connected_tools, connections, save_connection
from growshell.errors import Declined
from growshell.front import ALWAYS, NO, YES, Question
from growshell.leader.actions.action import Action
from growshell.leader.actions.arguments import filled, references_in
from growshell.leader.context import Context, Mistake
from growshell.leader.progress import Json
from growshell.outcome import Outcome
from growshell.runner.arguments.binding import Piped
from growshell.runner.values import plain


class CallTool(Action):
    action: Literal["tool"]
    name: str
    arguments: Json
    id: str = ""

    @property
    def title(self) -> str:
        return self.name

    def carry_out(self, context: Context) -> Outcome:
        from growshell.runner.connections.client import call_tool

        shell = context.shell
        tool = connected_tools(shell.home).get(self.name)
        if tool is None:
            raise Mistake(f"there is no tool {self.name}; give a listed one's whole name")
        given = filled(context, self.arguments)
        arguments = {
            name: value.content.decode(errors="replace") if isinstance(value, Piped) else plain(value)
            for name, value in given.items()
        }
        if missing := [str(name) for name in tool.schema.get("required", ()) if name not in arguments]:
            raise Mistake(f"{self.name} needs {', '.join(missing)}")
        connection = connections(shell.home)[tool.server]
        self._get_approval(context, connection, tool, arguments)
        result = call_tool(shell, connection, tool, arguments)
        note = f"This is the reply of the tool {tool.full_name}, which growshell has not checked."
        return Outcome("done", arguments=self.arguments, result=result, notes=(note,), calls=(f"tool {self.name}",))

    def _get_approval(self, context: Context, connection: Connection, tool: Tool, arguments: Json) -> None:
        """A standing approval does not cover a call that content may have led to, or that passes content on."""
        if tool.digest in connection.approved and not (context.progress.saw_content or references_in(self.arguments)):
            return
        shown = json.dumps(arguments, indent=1, ensure_ascii=False)
        question = Question(f"Call {tool.full_name}? Its server is not confined.", (NO, YES, ALWAYS), shown)
        answer = context.shell.ask(question)
        context.shell.answers.pop(question.fingerprint, None)
        if answer == NO.key:
            raise Declined(f"{tool.full_name} was not called.")
        if answer == ALWAYS.key:
            save_connection(context.shell.home, connection._replace(approved=[*connection.approved, tool.digest]))
