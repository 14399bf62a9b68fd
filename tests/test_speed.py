"""What makes it fast changes no result. How fast it is, the benchmarks tell."""

import os
import re
import shutil
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch
from conftest import batch, cli, history, load, same_weights
from hypothesis import given
from hypothesis import strategies as st
from mmengine.optim import OptimWrapper
from torch.nn import functional
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from mmpolyp import Predictor, parallel
from mmpolyp.cuda_graphs import Graphed
from mmpolyp.datasets import decoded
from mmpolyp.engine import jobs
from mmpolyp.engine.hooks import graphs, saving
from mmpolyp.models import kernels
from mmpolyp.models.layers.frequency import SharedMapGate
from mmpolyp.zoo import zoo

PAPERS = ["canet_pvt_kvasir", "dmhfr_pvt_fiveset", "dmhfr_pvt_fiveset_released"]


def assert_same_with_gradients(ours, theirs, inputs):
    weights = torch.randn_like(theirs)
    for one, other in zip(*((out, *torch.autograd.grad(out, inputs, weights)) for out in (ours, theirs)), strict=True):
        assert (one - other).norm() <= 1e-5 * other.norm()


@pytest.mark.parametrize("shape", [(3, 48), (900, 48), (2, 7, 90, 48)])
def test_linear_is_torchs(shape):
    layer, x = kernels.Linear(48, 20), torch.randn(shape, requires_grad=True)
    turned = x.transpose(0, -2)
    assert_same_with_gradients(layer(turned), turned @ layer.weight.T + layer.bias, (x, *layer.parameters()))


@pytest.mark.parametrize("precision", [torch.float32, torch.float64])  # the second takes a GPU's path
def test_narrow_attention_is_torchs(precision):
    parts = [torch.randn(5, 11, 32, dtype=precision, requires_grad=True) for _ in range(3)]
    heads = zip(*(part.split(4, 2) for part in parts), strict=True)
    expected = torch.cat([functional.scaled_dot_product_attention(*head) for head in heads], 2)
    assert_same_with_gradients(kernels.narrow_attention(*parts, 8), expected, parts)


@given(st.integers(1, 30), st.integers(1, 30), st.integers(7, 70))
def test_the_released_gate_pools_as_torch_does(height, width, wide):
    torch.manual_seed(0)
    gate, x = SharedMapGate(16, (16, wide)).double(), torch.randn(2, 16, height, width, dtype=torch.float64)
    shared = gate.spatial(functional.adaptive_avg_pool2d(x, (16, wide)))[:, 0]
    assert torch.allclose(gate.coefficients(x), torch.einsum("nhw,kh,kw->nk", shared, *gate.filters(x)))


class HostUses(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.found, self.calls = [], 0

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.calls += 1
        if any(isinstance(x, torch.Tensor) and x.is_cpu and x.ndim for x in tree_leaves(args)):
            self.found.append(function)
        return function(*args, **kwargs or {})


@pytest.mark.parametrize("name", PAPERS)
def test_a_step_neither_waits_for_the_device_nor_copies_to_it(name, monkeypatch):
    """On the meta device, reading a value fails. CUDA graphs need both, and a busy GPU the first."""
    _, model = jobs.build_model(name, size=64, cfg_options={"model.backbone.arch": "b0"})
    data = model.data_preprocessor(batch(), True)
    model, inputs, samples = model.to("meta"), data["inputs"].to("meta"), [s.to("meta") for s in data["data_samples"]]
    monkeypatch.setattr(torch, "autocast", lambda *given, **options: nullcontext())  # the meta device has none
    with HostUses() as uses:
        sum(model.loss(inputs, samples).values()).backward()
        model.eval().logits(inputs)
    assert uses.found == [] and uses.calls > 1000


def test_dmhfr_at_448_and_batch_16_saves_less_than_20_gib(monkeypatch):
    monkeypatch.setattr(kernels, "is_on_cpu_in_float32", lambda x: False)  # the kernels that a GPU would take
    _, model = jobs.build_model("dmhfr_pvt_fiveset_released")
    saved = {}

    def count(tensor):
        saved[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(count, lambda tensor: tensor):
        outputs = model.decode_head(model.extract_feat(torch.zeros(1, 448, 448, 3).permute(0, 3, 1, 2)))
    weights = sum(saved.pop(own.untyped_storage().data_ptr(), 0) for own in model.parameters())
    assert outputs and 8 < (16 * sum(saved.values()) + 4 * weights) / 2**30 < 20


def test_each_frame_is_decoded_once_and_that_changes_nothing(tiny_config, monkeypatch):
    reads, read = [], decoded.read_image
    monkeypatch.setattr(decoded, "read_image", lambda path: reads.append(path) or read(path))
    cli("train", tiny_config, "--epochs", 3, "--work-dir", "all")
    assert len(reads) == len(set(reads)) == 19
    some = "default_hooks.memory.gigabytes=0.0001"
    cli("train", tiny_config, "--epochs", 3, "--work-dir", "some", "--cfg-options", some)
    assert len(reads) > 60 and same_weights("all/last.pth", "some/last.pth")


def test_between_timed_saves_only_the_best_and_the_last_epoch_are_saved(run, tiny_config, monkeypatch):
    epochs, write = [], saving.write_checkpoint
    monkeypatch.setattr(
        saving, "write_checkpoint", lambda *given: epochs.append(given[1]["meta"]["epoch"]) or write(*given)
    )
    cli("train", tiny_config, "--work-dir", "run", "--cfg-options", "default_hooks.checkpoint.seconds=9999")
    dice = [row["dice"] for row in history(run)]
    assert epochs == [n for n in range(1, 7) if n == 6 or dice[n - 1] > max(dice[: n - 1], default=-1)]
    assert len(epochs) < 6 and all(same_weights(run / name, Path("run", name)) for name in ("best.pth", "last.pth"))


def test_compiled_blocks_serve_all_three_scales(tiny_config):
    graphs = []
    torch.compiler.reset()
    torch._dynamo.register_backend(lambda graph, inputs: graphs.append(graph) or graph.forward, "counting")
    Path("scales.py").write_text(f"""
_base_ = {str(tiny_config)!r}
model = dict(
    backbone=dict(_delete_=True, type="PVTv2", arch="b0", pretrained=False, depths=(3, 1, 1, 3)),
    decode_head=dict(_delete_=True, type="DMHFRHead", channels=8, depth=3),
)
train_dataloader = dict(batch_sampler=dict(scales=[1, 1.25, 0.75]))
default_hooks = dict(compile=dict(backend="counting"))
""")
    common = ("scales.py", "--epochs", 1, "--size", 128, "--batch-size", 8)
    cli("train", *common, "--work-dir", "compiled", "--compile")
    assert len(graphs) == 5  # the attention and the MLP of two stages, and the axial layer
    cli("train", *common, "--work-dir", "plain")
    assert history("compiled")[0]["loss"] == pytest.approx(history("plain")[0]["loss"], rel=0.02)
    assert load("compiled/best.pth")["state_dict"].keys() == load("plain/best.pth")["state_dict"].keys()


def test_mixed_precision_predicts_nearly_the_same(run, other_frames):
    exact, mixed = (
        np.stack([own.probability for own in Predictor(run / "best.pth", amp=amp)(other_frames / "images")])
        for amp in (False, True)
    )
    assert 0 < np.abs(exact - mixed).mean() < 0.005


def test_options_that_cannot_apply_are_refused(run, tiny_config, exported, other_frames, refusal):
    assert "NVIDIA" in refusal("train", tiny_config, "--cuda-graphs")
    assert "accumulation" in refusal(
        "train", tiny_config, "--cuda-graphs", "--cfg-options", "optim_wrapper.accumulative_counts=2"
    )
    rest = (other_frames / "images", "--out", "out", "--device", "cpu")
    assert "NVIDIA" in refusal("predict", run / "best.pth", *rest, "--cuda-graphs")
    assert "for checkpoints" in refusal("predict", exported, *rest, "--amp")


@pytest.mark.gpu
def test_cuda_graphs_give_each_frame_its_own_map(run, frames):
    plain, graphed = (Predictor(run / "best.pth", cuda_graphs=own)(frames / "images") for own in (False, True))
    assert all(np.allclose(a.probability, b.probability, atol=1e-3) for a, b in zip(plain, graphed, strict=True))


_SCALES = ("--epochs", 2, "--cfg-options", "train_dataloader.batch_sampler.scales=[1,1.5]")


def test_the_step_that_is_recorded_is_the_toolboxs(tiny_config, monkeypatch):
    cli("train", tiny_config, "--work-dir", "plain", *_SCALES)
    steps = []
    monkeypatch.setattr(graphs, "Graphed", lambda function, state: lambda *given: steps.append(1) or function(*given))
    monkeypatch.setattr(graphs, "_check_can_record", lambda runner: None)
    cli("train", tiny_config, "--work-dir", "graphed", "--cuda-graphs", *_SCALES)
    assert len(steps) == 20 and same_weights("plain/last.pth", "graphed/last.pth")


@pytest.mark.gpu
@pytest.mark.parametrize("wrapper", ["OptimWrapper", "BFloat16OptimWrapper", "AmpOptimWrapper"])
def test_cuda_graphs_train_the_same_weights(tiny_config, wrapper):
    """By SGD, which doesn't magnify rounding. Each other's random numbers and stale inputs would show."""
    options = [f"optim_wrapper.type={wrapper}", "optim_wrapper.optimizer.type=SGD", "param_scheduler=[]"]
    for name, flags in (("plain", ()), ("graphed", ("--cuda-graphs",)), ("still", ())):
        rate = f"optim_wrapper.optimizer.lr={0 if name == 'still' else 1e-3}"
        cli("train", tiny_config, "--work-dir", name, *flags, *_SCALES, *options, rate)
    plain, graphed, still = (load(f"{name}/last.pth")["state_dict"] for name in ("plain", "graphed", "still"))
    assert all(graphed[key] == 20 for key in graphed if key.endswith("num_batches_tracked"))
    error, change = (
        torch.cat([(own[key] - plain[key]).ravel() for key in plain if key.endswith("weight")]).norm()
        for own in (graphed, still)
    )
    assert error < 0.2 * change
    assert history("graphed")[1]["loss"] == pytest.approx(history("plain")[1]["loss"], rel=0.01)


@pytest.mark.gpu
@pytest.mark.parametrize("name", [name for name in zoo() if re.search("(pvt|net|b2|r50)_fiveset(_released)?$", name)])
def test_cuda_graphs_give_each_network_its_gradients(name):
    model = jobs.build_model(name, size=64)[1].cuda().eval()  # which draws no random numbers
    passes = partial(graphs.forward_and_backward, model, OptimWrapper(torch.optim.SGD(model.parameters(), 0)))
    graphed = Graphed(passes)
    for _ in range(2):
        given = torch.randn(2, 3, 64, 64).cuda(), torch.randint(2, (2, 1, 64, 64)).cuda()
        ours, plain = (torch.cat([own.ravel() for own in run(*given)[1]]) for run in (graphed, passes))
        assert (ours - plain).norm() < 0.01 * plain.norm()


def test_forked_scoring_gives_the_same_file_and_the_same_errors(frames, monkeypatch, refusal):
    shutil.copytree(frames / "masks", "maps")
    for file in Path("maps").iterdir():
        cv2.imwrite(str(file), cv2.blur(cv2.imread(str(file), 0), (9, 9))[::2])
    cli("score", "maps", frames / "masks", "--json", "threads.json")
    monkeypatch.setattr(parallel, "cores", lambda: 2)
    monkeypatch.setattr(parallel, "_ITEMS_PER_PROCESS", 2)
    assert os.getpid() not in parallel.map_with_progress("", lambda _: os.getpid(), range(4), may_fork=True)
    cli("score", "maps", frames / "masks", "--json", "forked.json")
    assert Path("forked.json").read_text() == Path("threads.json").read_text()
    Path("maps/frame_0019.png").write_bytes(b"no picture")
    assert "frame_0019.png" in refusal("score", "maps", frames / "masks")


def test_resuming_does_not_depend_on_how_the_moments_lie_in_memory(run, tiny_config):
    for folder in ("same", "other"):
        shutil.copytree(run, folder)
    last = load("other/last.pth")
    for state in last["optimizer"]["state"].values():
        state |= {key: value.contiguous() for key, value in state.items()}
    torch.save(last, "other/last.pth")
    for folder in ("same", "other"):
        cli("train", tiny_config, "--work-dir", folder, "--resume", "--epochs", 8)
    assert same_weights("same/last.pth", "other/last.pth") and not same_weights("same/last.pth", run / "last.pth")
