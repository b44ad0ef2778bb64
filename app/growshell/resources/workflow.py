"""The workflow: what each round of a build asks for.

`plan_round` gives a list of steps. Each step has:

    prompt       "candidate", or "repair" if there is a failed attempt
    samples      how many candidates it brings
    temperature  0.3 to 1.5
    advice       text that is added to the prompt

`model(text)` gives the model's reply, such as a plan for `job` or a critique of `failed`, to pass on as advice.
"""

from collections.abc import Callable


def plan_round(
    job: str, count: int, round: int, failed: str, reasons: list[str], model: Callable[[str], str]
) -> list[dict[str, object]]:
    """Rounds count from 0. `failed` is the best candidate that is known to be wrong, if there is one."""
    temperature = 0.8 if round else 0.6
    repairs = count // 2 if failed else 0
    return [
        {"prompt": "candidate", "samples": count - repairs, "temperature": temperature, "advice": ""},
        {"prompt": "repair", "samples": repairs, "temperature": temperature, "advice": ""},
    ]
