"""Seeded random sequences of calls, on which the candidates for a module that keeps records are compared."""

from collections.abc import Sequence
from datetime import date, timedelta
from random import Random

from growshell_validators.assertions import call_test, inputs_of
from growshell_validators.inputs import derive_inputs
from growshell_validators.matrix import Origin, Test
from growshell_validators.mending import mend_imports
from growshell_validators.signature import Parameter, Signature

_CALLS = 14
_VALUES = 2
"""Of each parameter in one sequence. With so few, later calls meet the records that earlier ones made."""


def random_sequences(signatures: Sequence[Signature], tests: Sequence[Test], today: date, count: int) -> list[Test]:
    """Their arguments are those of the tests. Each ends by calling all the functions that return something."""
    usable = [each for each in signatures if each.keeps_data and "Path" not in str(each.inputs)]
    seen = _values_seen(usable, tests)
    usable = [each for each in usable if all(one.name in seen or one.default for one in each.inputs)]
    if len(usable) < 2:
        return []
    readers = [each for each in usable if each.returns != "None"]
    writers = [each for each in usable if each.returns == "None"] or usable
    sequences = []
    for seed in range(count):
        random = Random(seed)
        values = {name: random.sample(each, min(len(each), _VALUES)) for name, each in seen.items()}
        called = [usable[0], usable[0], *random.choices([*writers, *writers, *usable], k=_CALLS), *readers]
        source = "".join(_call(signature, values, today, random) for signature in called)
        sequences.append(Test(mend_imports(source, {each.name: "" for each in usable}), Origin.DERIVED))
    return sequences


def _values_seen(signatures: Sequence[Signature], tests: Sequence[Test]) -> dict[str, list[object]]:
    """By parameter, whichever function has it. One that no test gives a literal gets values from its type."""
    seen: dict[str, dict[str, object]] = {}
    for signature in signatures:
        for arguments in inputs_of(tests, signature):
            for name, value in arguments.items():
                seen.setdefault(name, {})[repr(value)] = value
    values = {name: list(each.values()) for name, each in seen.items()}
    for signature in signatures:
        made_up = derive_inputs(signature, [], _VALUES)
        for name, annotation, _ in signature.inputs:
            if annotation == "int":  # it may be the number of a record
                values.setdefault(name, [1, 2])
            elif found := [arguments[name] for arguments in made_up if name in arguments]:
                values.setdefault(name, found)
    return values


def _call(signature: Signature, values: dict[str, list[object]], today: date, random: Random) -> str:
    def value(parameter: Parameter) -> object:
        if parameter.annotation.removesuffix(" | None") == "date":
            return today - timedelta(random.randrange(4))
        return random.choice(values[parameter.name])

    given = [each for each in signature.inputs if each.name in values and (not each.default or random.random() < 0.6)]
    call = call_test(signature, {each.name: value(each) for each in given}, Origin.DERIVED)
    if call.given:
        return ""
    return f"try:\n    {call.source.splitlines()[-1]}\nexcept ValueError:\n    pass\n"
