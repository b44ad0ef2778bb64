"""Getting ready for a request while the user is still typing it."""

from contextlib import suppress
from importlib import import_module

from growshell.errors import GrowshellError
from growshell.home import Home
from growshell.models.choice import wake_model
from growshell.settings import load_settings


def get_ready(home: Home) -> None:
    """Start the embedded model, and load what a request to a model needs. Nothing is sent anywhere."""
    with suppress(GrowshellError):  # the request will say what is wrong
        settings = load_settings(home)
        wake_model(home, settings)
        import_module("growshell.leader.graph")
        import_module("growshell.models.endpoints.model" if settings.base_url else "growshell.models.embedded.model")
