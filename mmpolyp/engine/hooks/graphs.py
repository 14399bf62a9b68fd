"""Training steps that are recorded once and replayed."""

from functools import partial
from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.runner import Runner
from mmengine.structures import PixelData
from mmseg.registry import HOOKS
from mmseg.structures import SegDataSample
from torch import Tensor

from mmpolyp.cuda_graphs import Graphed
from mmpolyp.engine.hooks.state import is_training, segmentor
from mmpolyp.errors import InputError
from mmpolyp.models import PolypSegmentor


@HOOKS.register_module()
class CudaGraphsHook(Hook):
    """Replays the forward and backward passes as one CUDA graph for each scale.

    Their Python runs only while it is recorded, so it must do the same in every step.
    """

    def before_run(self, runner: Runner) -> None:
        if is_training(runner):
            _check_can_record(runner)

    def before_train(self, runner: Runner) -> None:
        model: Any = segmentor(runner)
        model.train_step = GraphedStep(model, runner.optim_wrapper)

    def after_train(self, runner: Runner) -> None:
        del segmentor(runner).train_step
        runner.model.zero_grad(set_to_none=True)  # the last hold on the graphs' memory


def _check_can_record(runner: Runner) -> None:
    if runner.world_size > 1 or getattr(runner.optim_wrapper, "_accumulative_counts", 1) > 1:
        raise InputError("--cuda-graphs is for one GPU, and no accumulation of gradients. Leave it out.")
    if not next(runner.model.parameters()).is_cuda:
        raise InputError("CUDA graphs need an NVIDIA GPU. Leave out --cuda-graphs.")


class GraphedStep:
    """In place of the model's ``train_step``."""

    def __init__(self, model: PolypSegmentor, wrapper: Any) -> None:
        self._model, self._weights = model, list(model.parameters())
        self._passes = Graphed(partial(forward_and_backward, model, wrapper), model.buffers())

    def __call__(self, data: dict[str, Any], optim_wrapper: Any) -> dict[str, Tensor]:
        batch = self._model.data_preprocessor(data, True)
        masks = torch.stack([sample.gt_sem_seg.data for sample in batch["data_samples"]])
        losses, gradients = self._passes(batch["inputs"], masks)
        for weight, gradient in zip(self._weights, gradients, strict=True):
            weight.grad = gradient
        optim_wrapper.step()
        return {name: loss.clone() for name, loss in losses.items()}


def forward_and_backward(
    model: PolypSegmentor, wrapper: Any, inputs: Tensor, masks: Tensor
) -> tuple[dict[str, Tensor], list[Tensor | None]]:
    """The losses, and each weight's gradient."""
    samples = [SegDataSample(gt_sem_seg=PixelData(data=mask)) for mask in masks]
    model.zero_grad(set_to_none=True)
    with wrapper.optim_context(model):
        total, losses = model.parse_losses(model.loss(inputs, samples))
    wrapper.backward(total)
    return {name: loss.detach() for name, loss in losses.items()}, [weight.grad for weight in model.parameters()]
