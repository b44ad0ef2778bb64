"""The embedded server's own process: llama.cpp on loopback, until nobody has needed it for a while."""

import fcntl
import os
import secrets
import sys
import time
from pathlib import Path

from growshell.models.embedded.server import CONTEXT_TOKENS, PREFIX_SLOTS, SAMPLE_SLOTS, Place
from growshell.storage import write_record


def serve(place: Place, weights: str, threads: int, idle_seconds: float, parent: int) -> None:
    import xllamacpp

    key = secrets.token_urlsafe(32)
    params = xllamacpp.CommonParams()
    params.model.path = weights
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [key]
    params.ui = params.endpoint_slots = params.cors_credentials = False
    params.cors_origins = "http://growshell.invalid"
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    params.n_ctx = CONTEXT_TOKENS
    params.n_parallel = SAMPLE_SLOTS + PREFIX_SLOTS
    # In one pool, samples share their prompt's cells. The host cache would copy each sample whole, and evict prefixes.
    params.kv_unified = True
    params.cache_ram_mib = 0
    params.cache_idle_slots = False
    params.n_batch = params.n_ubatch = 128  # a cancelled request is noticed only between batches
    params.slot_save_path = f"{place.prefixes}/"
    params.enable_reasoning = 0
    params.warmup = False
    params.verbosity = 1  # errors only: the log must not hold prompts
    server = xllamacpp.Server(params)
    write_record(place.address, {"url": server.listening_address, "key": key})
    wait_until_unwanted(place, idle_seconds, parent)
    os._exit(0)  # the server has no way to stop


def wait_until_unwanted(place: Place, idle_seconds: float, parent: int) -> None:
    """Return holding the lease, so that no command can begin to use a server that is about to exit."""
    lease = os.open(place.lease, os.O_RDONLY)
    while os.fstat(lease).st_nlink:
        time.sleep(0.25)
        try:
            fcntl.flock(lease, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            continue
        if time.time() - os.fstat(lease).st_mtime > idle_seconds if idle_seconds else os.getppid() != parent:
            place.address.unlink(missing_ok=True)
            return
        fcntl.flock(lease, fcntl.LOCK_UN)


if __name__ == "__main__":
    serve(Place(Path(sys.argv[1])), sys.argv[2], int(sys.argv[3]), float(sys.argv[4]), int(sys.argv[5]))
