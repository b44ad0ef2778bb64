"""The ways a command can stop, each with its exit code."""

import errno
from dataclasses import dataclass
from enum import IntEnum


class ExitCode(IntEnum):
    DONE = 0
    FAILED = 1
    USAGE = 2
    DECLINED = 3
    WAITING = 4
    NO_MODEL = 5
    CANCELLED = 130


class GrowshellError(Exception):
    """A stop that is explained to the user: the message gives the cause and the next step."""

    kind = "error"
    exit_code = ExitCode.USAGE


class CapabilityFailed(GrowshellError):
    kind = "capability_failed"
    exit_code = ExitCode.FAILED


class BadInput(GrowshellError):
    kind = "bad_input"


class BadConfig(GrowshellError):
    kind = "bad_config"


class StorageFailed(GrowshellError):
    kind = "storage"


class SandboxUnavailable(GrowshellError):
    kind = "sandbox_unavailable"


class Declined(GrowshellError):
    kind = "declined"
    exit_code = ExitCode.DECLINED


class BudgetSpent(Declined):
    kind = "budget_spent"


class Rejected(Declined):
    """The gate, or the user, turned a proposal down."""

    kind = "rejected"


class ModelUnavailable(GrowshellError):
    kind = "model_unavailable"
    exit_code = ExitCode.NO_MODEL


class Cancelled(GrowshellError):
    kind = "cancelled"
    exit_code = ExitCode.CANCELLED

    def __init__(self, message: str = "Cancelled.") -> None:
        super().__init__(message)


@dataclass(frozen=True)
class Pending:
    """A question that nobody was there to answer."""

    id: str
    question: str
    choices: tuple[str, ...]


class Waiting(GrowshellError):
    kind = "waiting"
    exit_code = ExitCode.WAITING

    def __init__(self, pending: Pending, message: str, evidence: str = "") -> None:
        super().__init__(message)
        self.pending = pending
        self.evidence = evidence


def storage_failure(error: OSError) -> StorageFailed:
    place = f" ({error.filename})" if error.filename else ""
    step = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Check its permissions"
    return StorageFailed(f"{error.strerror or error}{place}. Nothing stored was lost. {step} and try again.")
