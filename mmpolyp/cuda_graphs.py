"""Replaying a network's kernels on a GPU. Launching them from Python takes longer than running them."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor

from mmpolyp.errors import InputError, first_line


class Graphed:
    """Records the function once for each shape of its inputs. A result holds until the next call.

    Recording calls it a few times. What those calls do to the tensors of ``state`` is undone.
    """

    def __init__(self, function: Callable[..., Any], state: Iterable[Tensor] = ()) -> None:
        self._function, self._state = function, list(state)
        self._pool: Any = None
        self._recorded: dict[tuple[torch.Size, ...], tuple[torch.cuda.CUDAGraph, list[Tensor], Any]] = {}

    def __call__(self, *inputs: Tensor) -> Any:
        with torch.cuda.device(inputs[0].device):
            if (shapes := tuple(own.shape for own in inputs)) not in self._recorded:
                self._recorded[shapes] = self._record([own.clone() for own in inputs])
            graph, given, result = self._recorded[shapes]
            for place, own in zip(given, inputs, strict=True):
                place.copy_(own)
            graph.replay()
        return result

    def _record(self, given: list[Tensor]) -> tuple[torch.cuda.CUDAGraph, list[Tensor], Any]:
        if not self._recorded:
            self._stream = torch.cuda.Stream()  # one for all graphs, or they could not share their memory
        graph, stream, before = torch.cuda.CUDAGraph(), self._stream, [own.clone() for own in self._state]
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream), torch.random.fork_rng([given[0].device]):
            for _ in range(3):  # libraries set themselves up in their first calls, which cannot be recorded
                self._function(*given)
        torch.cuda.current_stream().wait_stream(stream)
        for own, earlier in zip(self._state, before, strict=True):
            own.copy_(earlier)
        try:
            with torch.cuda.graph(graph, self._pool, stream, capture_error_mode="thread_local"):
                result = self._function(*given)
        except RuntimeError as error:
            raise InputError(
                f"CUDA graphs cannot record this network: {first_line(error.__context__ or error)}\n"
                "A layer or a loss may read a value back from the GPU. Leave out --cuda-graphs."
            ) from error
        self._pool = graph.pool()
        return graph, given, result
