"""The public datasets by name. Each takes the data root that holds its folder."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from mmseg.registry import DATASETS

from mmpolyp.datasets.polyp import PolypDataset
from mmpolyp.errors import InputError, some
from mmpolyp.sources.catalogue import SOURCES, AbsentError, discover, find_public, labelled
from mmpolyp.sources.pairs import raise_first
from mmpolyp.sources.sets import ImageSet
from mmpolyp.sources.survey import Frame


class _PublicDataset(PolypDataset):
    """``subsets`` chooses among the sets of a dataset that has several."""

    key: ClassVar[str]

    def __init__(self, data_root: str, subsets: Sequence[str] = (), **kwargs: Any) -> None:
        self._names = [f"{self.key}:{subset}" for subset in subsets] or [self.key]
        super().__init__(data_root, **kwargs)

    def find(self, data_root: Path) -> list[ImageSet]:
        return [found for name in self._names for found in find_public(name, data_root)]


@DATASETS.register_module()
class KvasirSEGDataset(_PublicDataset):
    """``trainval`` is the official 880 and ``test`` the official 120. ``val`` is a fixed 88 of the 880."""

    key = "kvasir-seg"


@DATASETS.register_module()
class CVCClinicDBDataset(_PublicDataset):
    """Its splits keep each of the 29 videos whole."""

    key = "cvc-clinicdb"


@DATASETS.register_module()
class CVCColonDBDataset(_PublicDataset):
    key = "cvc-colondb"


@DATASETS.register_module()
class CVC300Dataset(_PublicDataset):
    """From a folder of its own, or else frames 149 to 208 of CVC-ColonDB."""

    key = "cvc-300"


@DATASETS.register_module()
class ETISDataset(_PublicDataset):
    key = "etis"


@DATASETS.register_module()
class PolypGenDataset(_PublicDataset):
    """The subsets are ``C1`` to ``C6``, which are the default, ``sequences`` and ``negatives``."""

    key = "polypgen"


@DATASETS.register_module()
class PraNetDataset(_PublicDataset):
    """``train`` and ``val`` divide ``TrainDataset``; ``test`` is the five sets of ``TestDataset``."""

    key = "pranet"


@DATASETS.register_module()
class BKAIDataset(_PublicDataset):
    """Neoplastic and non-neoplastic polyps, or with ``binary=True`` both as one class."""

    key = "bkai-igh"


@DATASETS.register_module()
class PolypTestSets(PolypDataset):
    """Several sets to test on, each scored in its own row. An absent one is skipped, and named in the scores.

    Args:
        sets: Names as in ``mmpolyp data get``, perhaps with a subset as in ``polypgen:C3``, or folders.
            ``kvasir-seg:val`` is that set's validation part.
        split: Of the sets that come with a split. The others are test images throughout.
    """

    def __init__(self, data_root: str, sets: Sequence[str], split: str = "test", **kwargs: Any) -> None:
        self.sets = [sets] if isinstance(sets, str) else list(sets)
        super().__init__(data_root, split, **kwargs)

    def find(self, data_root: Path) -> list[ImageSet]:
        sets: list[ImageSet] = []
        absent: list[AbsentError] = []
        for name in self.sets:
            key, colon, subset = name.partition(":")
            if key.lower() not in SOURCES:
                sets += _sets_in(Path(name).expanduser())
                continue
            try:
                if subset.lower() == "val":
                    sets += [replace(own, name=f"{own.name} val", only="val") for own in find_public(key, data_root)]
                else:
                    sets += find_public(name, data_root)
            except AbsentError as error:
                absent.append(error)
                self.notes.append(f"Skipped {SOURCES[key.lower()].title}{colon}{subset}: it is not in the data root.")
        if not sets:
            raise absent[0] if absent else InputError("The test names no sets. Give some with --sets.")
        return [replace(found, name=label) for label, found in labelled(sets).items()]

    def frames(self, found: ImageSet) -> list[Frame]:
        split = found.only or self.split
        if found.parts or found.cannot_split or found.only:
            frames = found.frames(split)
        else:
            frames = found.frames("all") if split in ("test", "all") else []
        if not frames and found.name != "TrainDataset":
            self.notes.append(f"Skipped {found.name}: it has no {split} part.")
        return frames


def _sets_in(folder: Path) -> list[ImageSet]:
    problems: list[str] = []
    sets = discover(folder, problems) if folder.is_dir() else []
    raise_first(problems)
    if not sets:
        raise InputError(f"{folder} is neither a folder with a dataset nor one of {some(SOURCES, len(SOURCES))}.")
    return sets
