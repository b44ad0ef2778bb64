"""What the model answered each capability, by the text that it was asked."""

import hashlib
import json
from collections import Counter

from growshell.data_manager.state.database import Records, query, transaction
from growshell.home import Home

MOST_KEPT = 50_000
"""For one capability. The oldest go first."""
_KIND = "model reply of "
_PRUNED_EVERY = 64


def replies_of(home: Home, capability: str, model: str | None = None) -> dict[str, str]:
    """With no `model`, those of any."""
    records = Records(home, _KIND + capability).all().values()
    return {record["text"]: record["reply"] for record in records if model in (None, record["model"])}


def keep_reply(home: Home, capability: str, model: str, text: str, reply: str) -> None:
    digest = hashlib.sha256(json.dumps([model, text]).encode())
    with transaction(home) as database:
        Records(home, _KIND + capability).put(digest.hexdigest(), {"model": model, "text": text, "reply": reply})
        if digest.digest()[0] % _PRUNED_EVERY == 0:
            database.execute(
                "DELETE FROM records WHERE id IN"
                " (SELECT id FROM records WHERE kind = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                [_KIND + capability, MOST_KEPT],
            )


def reply_counts(home: Home) -> Counter[str]:
    rows = query(home, "SELECT kind, count(*) FROM records WHERE kind GLOB ? GROUP BY kind", [f"{_KIND}*"])
    return Counter({kind.removeprefix(_KIND): count for kind, count in rows})


def forget_replies(home: Home, capability: str) -> int:
    with transaction(home) as database:
        return database.execute("DELETE FROM records WHERE kind = ?", [_KIND + capability]).rowcount
