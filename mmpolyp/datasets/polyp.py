"""Polyp datasets for the toolbox's data loaders."""

import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.dataset import BaseDataset
from mmseg.registry import DATASETS

from mmpolyp.datasets.draw import Draw
from mmpolyp.errors import InputError, some
from mmpolyp.report.overlay import palette
from mmpolyp.sources.catalogue import discover, recognise
from mmpolyp.sources.classes import as_classes
from mmpolyp.sources.folder import find_folder
from mmpolyp.sources.sets import ImageSet
from mmpolyp.sources.survey import Frame

METAINFO = {"classes": ("background", "polyp"), "palette": palette(2)}


@DATASETS.register_module()
class PolypDataset(BaseDataset):
    """A folder of images and masks, or a public dataset's folder. Every file is checked when it is built.

    Args:
        data_root: The folder.
        split: ``train``, ``val``, ``trainval``, ``test`` or ``all``. Parts that the folder doesn't come
            with are a fixed tenth of it each.
        name: The set's row in the scores. By default the folder's name.
        classes: The background's and each class's name, with its number or RGB colour in the masks.
        binary: Whether to read all classes as one, ``polyp``.
    """

    METAINFO = METAINFO

    def __init__(
        self,
        data_root: str,
        split: str = "all",
        name: str | None = None,
        classes: Mapping[str, int | Sequence[int]] | None = None,
        binary: bool = False,
        **kwargs: Any,
    ) -> None:
        self.split, self.name, self.binary = split, name, binary
        self.classes = as_classes(classes, "The dataset's `classes`") if classes else None
        #: What the user should know, such as which sets were skipped.
        self.notes: list[str] = []
        if any(isinstance(step, dict) and step["type"] == "LoadAnnotations" for step in kwargs.get("pipeline", ())):
            raise InputError("LoadAnnotations would take a white polyp for ignored pixels. Use LoadPolypMask.")
        super().__init__(data_root=str(data_root), **kwargs)

    def find(self, data_root: Path) -> list[ImageSet]:
        if sets := recognise(data_root):
            return sets
        if data_root.is_dir() and (inside := discover(data_root, [], depth=1)):
            folders = some(dict.fromkeys(found.folder for found in inside))
            raise InputError(f"{data_root} is not itself a dataset. Point --data-root at one, such as {folders}.")
        return [find_folder(data_root)]  # which says what is missing

    def frames(self, found: ImageSet) -> list[Frame]:
        return found.frames(self.split)

    def load_data_list(self) -> list[dict[str, Any]]:
        data_root = Path(str(self.data_root)).expanduser()
        sets, infos = self.find(data_root), []
        if self.name and len(sets) > 1:
            raise InputError(f"{data_root} holds several sets, which cannot share the name {self.name}. Remove `name`.")
        for found in sets:
            found.classes = self.classes or found.classes
            self.notes += found.notes
            infos += [self._info(found, frame) for frame in self.frames(found)]
            if found.classes and len(found.classes) > 2 and not self.binary:
                names = tuple(name for name, _ in found.classes)
                self._metainfo.update(classes=names, palette=palette(len(names)))
        if not infos:
            remedy = (
                "Add that part, or name another with --split."
                if any(found.parts for found in sets)
                else "It takes at least three different images, or groups, with a polyp."
            )
            raise InputError(f"{data_root} has no images for the split {self.split!r}. {remedy}")
        return infos

    def _info(self, found: ImageSet, frame: Frame) -> dict[str, Any]:
        pair = frame.pair
        about = {"set": self.name or found.name, "name": pair.name, "group": pair.group, "is_public": found.is_public}
        files = {
            "folder": str(found.folder),
            "image": str(pair.image),
            "mask": pair.mask and str(pair.mask),
            "classes": found.classes,
            "shape": frame.shape,
            "mask_digest": frame.mask_digest,
        }
        return {
            "img_path": str(pair.image),
            "seg_map_path": files["mask"],
            "seg_fields": [],
            "frame": about | files | asdict(frame.fingerprint) | {"binary": self.binary, "has_polyp": frame.has_polyp},
        }

    def prepare_data(self, idx: int) -> Any:
        if isinstance(idx, Draw):
            random.seed(idx.seed)
            np.random.seed(idx.seed)
        info = self.get_data_info(int(idx))
        frame = info["frame"]
        data = self.pipeline(info | {"dataset": self})  # for the steps that draw on other images
        if data is not None:
            data.pop("dataset", None)  # the toolbox's mixing wrapper copies what it is given
        # Tagged here, so that any pipeline's samples can be scored set by set.
        if data is not None and "data_samples" in data:
            data["data_samples"].set_metainfo({"frame": frame, "step_scale": getattr(idx, "scale", 1.0)})
        return data


def frames_of(dataset: Any) -> list[dict[str, Any]]:
    """The distinct frames of a dataset or of a wrapper around some. Other kinds of dataset give none."""
    infos = (dataset.get_data_info(index) for index in range(len(dataset)))
    frames = (info["frame"] for info in infos if "frame" in info)
    return list({(frame["set"], frame["name"], frame["digest"]): frame for frame in frames}.values())


def notes_of(dataset: Any) -> Iterator[str]:
    yield from getattr(dataset, "notes", ())
    for inner in getattr(dataset, "datasets", None) or ([dataset.dataset] if hasattr(dataset, "dataset") else ()):
        yield from notes_of(inner)
