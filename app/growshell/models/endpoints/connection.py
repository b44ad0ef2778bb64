"""The official client, set up to send an endpoint nothing that was meant for another."""

import httpx2
import openai

from growshell.errors import ModelUnavailable
from growshell.models.endpoints.address import Endpoint

CONNECT_SECONDS = 10
OWN_HEADERS = frozenset(
    {"host", "accept", "accept-encoding", "authorization", "content-length", "content-type", "user-agent"}
    | {"x-growshell-purpose"}
)


def connect(endpoint: Endpoint) -> openai.AsyncOpenAI:
    async def drop_ambient_headers(request: httpx2.Request) -> None:
        for name in set(request.headers) - OWN_HEADERS:
            del request.headers[name]

    try:
        http = httpx2.AsyncClient(
            trust_env=not endpoint.plain_loopback,
            verify=not endpoint.plain_loopback,  # loading certificates takes time, and plain HTTP needs none
            event_hooks={"request": [] if endpoint.ambient else [drop_ambient_headers]},
        )
    except (ImportError, OSError, ValueError) as error:
        raise ModelUnavailable(
            f"Cannot use the proxy or certificate settings: {error}. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
        ) from error
    return openai.AsyncOpenAI(
        base_url=endpoint.base,
        api_key=endpoint.key or "none",  # given no key, the library would take the environment's
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        http_client=http,
    )


def options(endpoint: Endpoint, purpose: str) -> openai.RequestOptions:
    authorization = f"Bearer {endpoint.key}" if endpoint.key else openai.omit
    return {"headers": {"Authorization": authorization, "X-Growshell-Purpose": purpose}}
