import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import settings
from mmengine.structures import PixelData

import mmpolyp.components  # noqa: F401
from mmpolyp.cli.main import main
from mmpolyp.sources.synthetic import write_synthetic_set

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

REPO = Path(__file__).resolve().parents[1]
ORACLE = REPO / "tests/oracle"


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a GPU; run `make test-gpu`")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    from mmengine.registry import init_default_scope

    init_default_scope("mmseg")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("MMPOLYP_TEST_DATA"):
        pytest.skip("MMPOLYP_TEST_DATA is not set")
    return REPO / os.environ["MMPOLYP_TEST_DATA"]


@pytest.fixture
def chromium():
    return shutil.which("chromium") or pytest.skip("needs chromium")


@pytest.fixture(scope="session")
def frames(tmp_path_factory):
    """Drawn frames, which split into 17, 2 and 2. Not to be changed."""
    folder = tmp_path_factory.mktemp("data") / "drawn"
    write_synthetic_set(folder, 21, shape=(72, 88))
    return folder


@pytest.fixture(scope="session")
def tiny_config(tmp_path_factory, frames):
    """A config that trains in a second or two."""
    path = tmp_path_factory.mktemp("configs") / "tiny.py"
    path.write_text(f"""
_base_ = {str(REPO / "configs/canet/canet_pvt_demo.py")!r}
model = dict(
    data_preprocessor=dict(size=64),
    backbone=dict(_delete_=True, type="TimmEncoder", model_name="test_resnet", pretrained=False, drop_path_rate=0.1),
    decode_head=dict(channels=16),
)
train_cfg = dict(max_epochs=6)
param_scheduler = [dict(type="OneCycleLR", eta_max=1e-2, convert_to_iter_based=True)]
train_dataloader = dict(dataset=dict(data_root={str(frames)!r}), batch_sampler=dict(total_batch_size=4))
val_dataloader = dict(dataset=dict(data_root={str(frames)!r}))
test_dataloader = dict(dataset=dict(data_root={str(frames)!r}))
""")
    return path


@pytest.fixture(scope="session")
def run(tmp_path_factory, tiny_config):
    """A finished run's folder. Not to be changed."""
    folder = tmp_path_factory.mktemp("runs") / "run"
    cli("train", tiny_config, "--work-dir", folder)
    return folder


@pytest.fixture(scope="session")
def exported(tmp_path_factory, run):
    """That run as an ONNX file."""
    path = tmp_path_factory.mktemp("exported") / "model.onnx"
    cli("export", run / "best.pth", path)
    return path


@pytest.fixture(scope="session")
def other_frames(tmp_path_factory):
    """Five frames that no run has seen."""
    folder = tmp_path_factory.mktemp("data") / "other"
    write_synthetic_set(folder, 5, seed=1, shape=(90, 70))
    return folder


def build(**parts):
    from mmseg.registry import MODELS

    small = {"backbone": {"type": "PVTv2", "arch": "b0"}, "decode_head": {"type": "CANetHead"}}
    return MODELS.build({"type": "PolypSegmentor", **small, **parts})


def batch(height=70, width=90):
    from mmseg.structures import SegDataSample

    generator = torch.Generator().manual_seed(0)
    samples = [SegDataSample(metainfo={"ori_shape": (height, width)}) for _ in range(2)]
    for sample in samples:
        sample.gt_sem_seg = PixelData(data=torch.randint(2, (1, height, width), generator=generator))
    images = torch.randint(256, (2, 3, height, width), dtype=torch.uint8, generator=generator)
    return {"inputs": list(images), "data_samples": samples}


def check_gradients(model):
    """That the loss is finite and reaches every parameter, without which DDP stops."""
    loss, _ = model.parse_losses(model(**model.data_preprocessor(batch(), True), mode="loss"))
    loss.backward()
    assert loss.isfinite()
    assert [key for key, p in model.named_parameters() if p.grad is None or not p.grad.isfinite().all()] == []


def cli(*arguments):
    assert main([str(argument) for argument in arguments]) == 0


@pytest.fixture
def refusal(capsys):
    """Runs a command that must stop as on a user's mistake, and gives its message."""

    def run_command(*arguments):
        capsys.readouterr()
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        message = capsys.readouterr().err.strip()
        assert status == 2
        assert message.startswith("error: ") and len(message.splitlines()) <= 2, message
        return message

    return run_command


def environment(**variables):
    return {**os.environ, "PYTHON": sys.executable, "CUDA_VISIBLE_DEVICES": "", **variables}


def shell(*command, status=0, **variables):
    done = subprocess.run(
        [str(part) for part in command], env=environment(**variables), capture_output=True, text=True, timeout=300
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done


def load(path):
    return torch.load(path, weights_only=True)


def history(folder):
    return load(Path(folder, "last.pth"))["message_hub"]["runtime_info"]["history"]


def same_weights(first, second):
    first, second = load(first)["state_dict"], load(second)["state_dict"]
    return first.keys() == second.keys() and all(torch.equal(first[key], second[key]) for key in first)


@pytest.fixture
def offline(monkeypatch):
    def refuse(repository):
        raise ConnectionError(repository)

    monkeypatch.setattr("mmpolyp.models.backbones.timm_encoder.load_state_dict_from_hf", refuse)
