"""The `gepa` package as a strategy. It picks the parents and the batches; proposing and evaluating stay ours."""

from collections.abc import Mapping, Sequence
from typing import Any

from growshell.errors import BadInput
from growshell.evolution.harness.exploration import Exploration

try:
    from gepa.api import optimize
    from gepa.core.adapter import EvaluationBatch
except ImportError:
    raise BadInput("The strategy pareto needs the gepa package, which is for Python 3.14 or earlier.") from None

_MINIBATCH = 8
_VARIANT = "variant"
"""The one component of gepa's candidates."""


class _Stopped(BaseException):
    """Carries an error past gepa, which would log it and go on."""


class _Adapter:
    def __init__(self, search: Exploration) -> None:
        self._search = search
        self._nodes = {node.variant: node for node in search.nodes}

    def evaluate(self, batch: list[str], candidate: dict[str, str], capture_traces: bool = False) -> Any:
        node = self._nodes[candidate[_VARIANT]]
        self._search.run(node, batch)
        scores = [float(node.marks[case] == "right") for case in batch]
        return EvaluationBatch(outputs=batch, scores=scores, trajectories=batch if capture_traces else None)

    def make_reflective_dataset(self, candidate: dict[str, str], eval_batch: Any, components_to_update: Any) -> Any:
        pairs = zip(eval_batch.outputs, eval_batch.scores, strict=True)
        return {_VARIANT: [{"case": case} for case, score in pairs if not score]}

    def propose_new_texts(
        self, candidate: dict[str, str], dataset: Mapping[str, Sequence[Mapping[str, str]]], components: Any
    ) -> dict[str, str]:
        parent = self._nodes[candidate[_VARIANT]]
        try:
            child = self._search.expand(parent, failures=[row["case"] for row in dataset[_VARIANT]]) or parent
        except Exception as error:
            raise _Stopped(error) from None
        self._nodes[child.variant] = child
        return {_VARIANT: child.variant}


class _Silent:
    def log(self, message: str) -> None:
        pass


def run_gepa(search: Exploration, seed: int) -> None:
    adapter: Any = _Adapter(search)
    try:
        optimize(
            {_VARIANT: search.best().variant},
            list(search.learn),
            list(search.choose),
            adapter,
            reflection_minibatch_size=min(_MINIBATCH, len(search.learn)),
            max_metric_calls=10 * search.trials_left + 1,  # it also counts those that are known and cost nothing
            logger=_Silent(),
            seed=seed,
        )
    except _Stopped as stopped:
        raise stopped.args[0] from None
