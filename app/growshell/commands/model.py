import click

from growshell.front import Question
from growshell.models.choice import choose_model, describe_model, prepare_model, stop_embedded
from growshell.rendering.text import counted, size
from growshell.report import Report, Section, said
from growshell.runner.arguments.stdin import read_piped
from growshell.settings import load_settings, overriding
from growshell.shell import Shell


@click.command("model")
@click.argument("name", required=False)
@click.option("--base-url", metavar="URL", help="Use NAME at this OpenAI-compatible endpoint.")
@click.option("--key", is_flag=True, help="Keep the endpoint's key in private state. It is piped in or asked for.")
@click.option("--embedded", is_flag=True, help="Use the embedded server: with NAME, or else with its default.")
@click.option("--start", is_flag=True, help="Download and start the model now.")
@click.option("--stop", is_flag=True, help="Stop the embedded server.")
@click.pass_obj
def command(
    shell: Shell, name: str | None, base_url: str | None, key: bool, embedded: bool, start: bool, stop: bool
) -> Report:
    """Show or change the model.

    NAME is a model of the endpoint or, with none, a GGUF file, a folder or a hub name.
    """
    if stop:
        return said(f"Stopped {counted(stop_embedded(), 'embedded server')}.")
    if embedded and (base_url or key):
        raise click.UsageError("--embedded takes no endpoint or key.")
    if name or base_url or key or embedded:
        endpoint = None if embedded else base_url or shell.settings.base_url
        if key and not endpoint:
            raise click.UsageError("A key belongs to an endpoint: add --base-url.")
        asked = Question("API key:", (), approvable=False, secret=True)
        secret = (read_piped().decode(errors="replace") or shell.ask(asked)) if key else None
        choose_model(shell.home, name or (None if base_url or embedded else shell.settings.model), endpoint, secret)
    settings = load_settings(shell.home)
    if start:
        prepare_model(shell.home, settings, shell.front)
    choice = describe_model(shell.home, settings)
    text = f"{choice.name} at {choice.endpoint}" if choice.endpoint else f"{choice.name}, embedded"
    if not choice.ready:
        text += (
            f". The first request downloads it{f' ({size(choice.download_bytes)})' if choice.download_bytes else ''}."
        )
    notes = [f"{variable} is set, and overrides the config." for variable in overriding().values()]
    return Report(choice._asdict(), [Section("\n".join([text, *notes]))])
