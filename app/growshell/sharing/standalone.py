"""The command line of an exported script. This module, and all that it imports, is copied into the script."""

import inspect
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from typing import Any

from growshell.errors import BadInput, ExitCode, GrowshellError
from growshell.runner.arguments.annotations import parse_type
from growshell.runner.arguments.binding import bind, parse_options, usage
from growshell.runner.arguments.missing import NoSuchFolder, call_checking_folders
from growshell.runner.data_file import TAGGED_FORMAT, TEXT_FORMAT, holds_text, read_tables, write_tables
from growshell.runner.values import plain
from growshell.storage import locked
from growshell_validators.signature import Parameter, Signature

Parameters = Sequence[tuple[str, str, str | None]]
"""The name, annotation and default of each."""


def main(
    name: str,
    functions: Mapping[str, tuple[str, Parameters]],
    text_data: bool,
    sources: Sequence[str],
    words: Sequence[str],
) -> int:
    """`functions` has the description and parameters of each public function of the module `name`.

    `sources` are those of that module and of the capabilities that it imports.
    """
    signatures = {
        function.replace("_", "-"): Signature(function, tuple(Parameter(*each) for each in parameters), "")
        for function, (_, parameters) in functions.items()
    }
    if {"-h", "--help"} & set(words[:1]) or (list(words[1:]) == ["--help"]):
        for word, signature in signatures.items():
            line = [f"Usage: {name}.py", word * (len(signatures) > 1), usage(signature)]
            print(" ".join(filter(None, line)), f"    {functions[signature.name][0]}", sep="\n")
        return ExitCode.DONE
    try:
        signature, options = _chosen(signatures, words)
        arguments = bind(signature, parse_options(signature, options, lambda: sys.stdin.buffer.read()))
        with redirect_stdout(sys.stderr):
            result = _run(name, signature, arguments, text_data, sources)
    except GrowshellError as error:
        print(error, file=sys.stderr)
        return error.exit_code
    except ModuleNotFoundError as error:
        print(f"{name} needs {error.name}. Start it with `uv run`, which installs what it needs.", file=sys.stderr)
        return ExitCode.FAILED
    except Exception as error:
        print(f"{name} failed: {type(error).__name__}: {error}", file=sys.stderr)
        return ExitCode.FAILED
    sys.stdout.buffer.write(result if isinstance(result, bytes) else _text(result).encode(errors="backslashreplace"))
    return ExitCode.DONE


def _chosen(signatures: Mapping[str, Signature], words: Sequence[str]) -> tuple[Signature, Sequence[str]]:
    if words and (signature := signatures.get(words[0].replace("_", "-"))):
        return signature, words[1:]
    if len(signatures) > 1:
        raise BadInput(f"Start with one of: {', '.join(signatures)}. --help lists their options.")
    return next(iter(signatures.values())), words


def _run(
    name: str, signature: Signature, arguments: dict[str, object], text_data: bool, sources: Sequence[str]
) -> object:
    function = getattr(import_module(name), signature.name)
    if any(parse_type(parameter.annotation).is_rows for parameter in signature.inputs):
        from growshell.runner.tables.unattended import checking_tables

        function = checking_tables(function, signature, arguments, sources)
    if signature.uses_model:
        from growshell.sharing.standalone_model import model_from_environment

        arguments["model"] = model_from_environment()
    if not (takers := [parameter.name for parameter in signature.parameters if parameter.is_data]):
        return _call(function, arguments)
    from growshell.runner.sandbox.guest.database import open_database, settle

    folder = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "growshell-skills")
    with locked(folder / f"{name}.lock"):
        file = folder / f"{name}.json"
        text_data = text_data or holds_text(file)
        database = open_database(read_tables(file), text_data)
        result = _call(function, arguments | dict.fromkeys(takers, database))
        write_tables(file, settle(database), TEXT_FORMAT if text_data else TAGGED_FORMAT)
    return result


def _call(function: Callable[..., Any], arguments: dict[str, object]) -> object:
    given = [value for value in arguments.values() if not hasattr(value, "receipts")]  # rows hold no paths
    parameters = inspect.signature(function).parameters.values()
    placed = [arguments.pop(each.name, each.default) for each in parameters if each.kind is each.POSITIONAL_ONLY]
    try:
        return call_checking_folders(lambda: _shown_as_it_comes(function(*placed, **arguments)), given)
    except NoSuchFolder as error:
        raise BadInput(str(error)) from error


def _shown_as_it_comes(result: object) -> object:
    """On a terminal, a stream's values are shown one by one. A pipe gets their list."""
    if not (isinstance(result, Iterator) and os.isatty(1)):
        return result
    for value in result:
        print(_text(value), end="", file=sys.__stdout__, flush=True)
    return b""


def _text(result: object) -> str:
    value = int(result) if isinstance(result, float) and result.is_integer() and abs(result) < 2**53 else plain(result)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if text.endswith("\n") else f"{text}\n"
