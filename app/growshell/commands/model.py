import click

from growshell.front import Question
from growshell.home import Home
from growshell.models.choice import (
    better_default,
    choose_model,
    describe_model,
    describe_preset,
    has_key,
    prepare_model,
    stop_embedded,
    take_preset,
)
from growshell.models.presets import PRESETS, Preset
from growshell.rendering.text import counted, size
from growshell.report import Report, Section, said
from growshell.runner.arguments.stdin import read_piped
from growshell.settings import load_settings, overriding
from growshell.shell import Shell


@click.command("model")
@click.argument("name", required=False)
@click.option(
    "--preset",
    type=click.Choice(list(PRESETS), case_sensitive=False),
    metavar="PRESET",
    help="Try a preset with a small call, and use it if that works.",
)
@click.option("--base-url", metavar="URL", help="Use NAME at this OpenAI-compatible endpoint.")
@click.option("--key", is_flag=True, help="Keep the endpoint's key in private state. It is piped in or asked for.")
@click.option("--embedded", is_flag=True, help="Use the embedded server: with NAME, or else with its default.")
@click.option("--start", is_flag=True, help="Download and start the model now.")
@click.option("--stop", is_flag=True, help="Stop the embedded server.")
@click.pass_obj
def command(
    shell: Shell,
    name: str | None,
    preset: str | None,
    base_url: str | None,
    key: bool,
    embedded: bool,
    start: bool,
    stop: bool,
) -> Report:
    """Show or change the model.

    NAME is a model of the endpoint or, with none, a GGUF file, a folder or a hub name.
    With no arguments, the presets are listed too.
    """
    if stop:
        return said(f"Stopped {counted(stop_embedded(), 'embedded server')}.")
    if embedded and (base_url or key or preset):
        raise click.UsageError("--embedded takes no endpoint, key or preset.")
    changing = bool(name or preset or base_url or key or embedded)
    if preset:
        _take(shell, PRESETS[preset], name, base_url, key)
    elif embedded:
        choose_model(shell.home, name, None, None)
    elif changing:
        _choose(shell, name, base_url, key)
    if start:
        prepare_model(shell.home, load_settings(shell.home), shell.front)
    return _report(shell.home, with_presets=not changing and not start)


def _take(shell: Shell, preset: Preset, name: str | None, base_url: str | None, key: bool) -> None:
    if not preset.base_url and (base_url or key):
        raise click.UsageError(f"The preset {preset.name} is embedded, and takes no endpoint or key.")
    preset = preset._replace(model=name or preset.model, base_url=base_url or preset.base_url)
    asks = key or (preset.needs_key and not has_key(shell.home, preset))
    take_preset(shell.home, preset, _read_key(shell) if asks else None, shell.front)


def _choose(shell: Shell, name: str | None, base_url: str | None, key: bool) -> None:
    if not base_url:
        name, base_url = name or shell.settings.model, shell.settings.base_url
    if key and not base_url:
        raise click.UsageError("A key belongs to an endpoint: add --base-url.")
    choose_model(shell.home, name, base_url, _read_key(shell) if key else None)


def _read_key(shell: Shell) -> str:
    return read_piped().decode(errors="replace") or shell.ask(Question("API key:", (), approvable=False, secret=True))


def _report(home: Home, with_presets: bool) -> Report:
    settings = load_settings(home)
    choice = describe_model(home, settings)
    text = f"{choice.name} at {choice.endpoint}" if choice.endpoint else f"{choice.name}, embedded"
    if not choice.ready:
        download = f" ({size(choice.download_bytes)})" if choice.download_bytes else ""
        text += f". The first request downloads it{download}."
    notes = [f"{variable} is set, and overrides the config." for variable in overriding().values()]
    if advice := better_default(settings):
        notes.append(advice)
    value = {**choice._asdict(), "notes": notes}
    sections = [Section("\n".join([text, *notes]))]
    if with_presets:
        rows = [_row(home, preset) for preset in PRESETS.values()]
        value["presets"] = rows
        sections.append(Section(rows, "To change it: growshell model [NAME] --preset PRESET"))
    return Report(value, sections)


def _row(home: Home, preset: Preset) -> dict[str, str]:
    choice = describe_preset(home, preset)
    if preset.base_url:
        needs = "a key" if preset.needs_key else "its server"
    elif choice.ready:
        needs = "nothing"
    else:
        needs = size(choice.download_bytes) if choice.download_bytes else "a download"
    return {"preset": preset.name, "model": choice.name, "needs": needs, "state": choice.state}
