"""Reading a config, and the one function through which the flags reach every part of it."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import mmpolyp.components  # noqa: F401  (first: it checks the toolbox, and imports it quietly)

# isort: split
from mmengine import Config

from mmpolyp.engine.optim import mixed_precision_wrapper
from mmpolyp.engine.schedules import stretch
from mmpolyp.errors import InputError, first_line, some
from mmpolyp.models.backbones.stock import TIMM_WRAPPERS
from mmpolyp.zoo import find_config

_LOADERS = ("train_dataloader", "val_dataloader", "test_dataloader")


def load_config(name: str | Path) -> Config:
    """A config from a path or a zoo name."""
    path = find_config(name)
    try:
        with mock.patch.object(sys, "path", [*sys.path, *import_folders(path)]):
            config = Config.fromfile(path)
    except Exception as error:  # a config is the user's Python, and may raise anything
        cause = error.__cause__ or error
        raise InputError(f"Cannot read the config {path}: {first_line(cause)}. Correct that file.") from error
    if config.get("model", {}).get("type") is None or "data_preprocessor" not in config.model:
        raise InputError(f"{path} describes no polyp model. Start from a zoo config with `mmpolyp new`.")
    return config


def import_folders(config_file: str | Path) -> list[str]:
    """Where the modules of ``custom_imports`` are found without being installed."""
    return [str(Path(config_file).resolve().parent), str(Path.cwd())]


def apply_options(
    config: Config,
    *,
    cfg_options: Mapping[str, Any] | None = None,
    data_root: str | Path | None = None,
    size: int | None = None,
    epochs: int | None = None,
    batch_size: int | None = None,
    seed: int | None = None,
    pretrained: str | None = None,
    amp: bool = False,
    compiled: bool = False,
    cuda_graphs: bool = False,
    sets: Sequence[str] | None = None,
    split: str | None = None,
    protocol: str | None = None,
) -> None:
    """Change the config in place. ``cfg_options`` come first, so a flag wins over them."""
    try:
        config.merge_from_dict(dict(cfg_options or {}))
    except (KeyError, TypeError) as error:
        raise InputError(f"Cannot apply --cfg-options: {first_line(error)}") from error
    if sets:
        first = next(_holding("data_root", config.test_dataloader))
        kept = {key: first[key] for key in ("data_root", "pipeline", "binary") if key in first}
        config.test_dataloader.dataset = {"type": "PolypTestSets", "sets": list(sets), **kept}
    if data_root is not None:
        _set_data_root(config, str(data_root))
    if split is not None:
        for dataset in _holding("data_root", config.test_dataloader):
            dataset["split"] = split
    if size is not None:
        config.model.data_preprocessor.size = size
    if epochs is not None:
        for schedule in _holding("type", config.get("param_scheduler")):
            stretch(schedule, config.train_cfg.max_epochs, epochs)
        config.train_cfg.max_epochs = epochs
    if batch_size is not None:
        config.train_dataloader.batch_sampler.total_batch_size = batch_size
    if seed is not None:
        config.randomness.seed = seed
    if pretrained is not None:
        _set_pretrained(config.model.backbone, None if pretrained.lower() == "none" else pretrained)
    if amp:
        config.optim_wrapper.type = mixed_precision_wrapper()
    if compiled:
        config.default_hooks.compile.enabled = True
    if cuda_graphs:
        config.default_hooks.cuda_graphs = {"type": "CudaGraphsHook"}
    if protocol is not None:
        for metric in polyp_metrics(config):
            metric.update(protocol=protocol, only=None)


def _holding(key: str, node: Any) -> Iterator[dict[str, Any]]:
    """Every dict with the key, however deep in wrappers and lists."""
    if isinstance(node, dict) and key in node:
        yield node
    if isinstance(node, dict | list | tuple):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _holding(key, child)


def polyp_metrics(config: Config) -> list[dict[str, Any]]:
    """The configs of the test's polyp metrics."""
    return [metric for metric in _holding("type", config.test_evaluator) if metric["type"] == "PolypMetric"]


def _set_data_root(config: Config, data_root: str) -> None:
    for loader in _LOADERS:
        datasets = list(_holding("data_root", config.get(loader)))
        if len(roots := {dataset["data_root"] for dataset in datasets}) > 1:
            raise InputError(
                f"--data-root cannot stand for the several folders of {loader} ({some(sorted(roots))}). "
                "Set them in the config."
            )
        for dataset in datasets:
            dataset["data_root"] = data_root


def _set_pretrained(backbone: dict[str, Any], file: str | None) -> None:
    if file is not None and not Path(file).expanduser().is_file():
        raise InputError(f"--pretrained {file} does not exist. Give a weights file, or `none`.")
    if backbone["type"] in ("PVTv2", "TimmEncoder", *TIMM_WRAPPERS):
        backbone.pop("checkpoint_path", None)
        backbone.update(pretrained=file or False, init_cfg=None)
    else:
        backbone.pop("pretrained", None)
        earlier = backbone.get("init_cfg")
        prefix = {"prefix": earlier["prefix"]} if isinstance(earlier, dict) and "prefix" in earlier else {}
        backbone["init_cfg"] = {"type": "Pretrained", "checkpoint": file, **prefix} if file else None
