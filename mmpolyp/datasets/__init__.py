"""Registry datasets and transforms, over ``sources``."""

from mmpolyp.datasets.appearance import Defocus, ExchangeColours, Highlights, UnevenLight
from mmpolyp.datasets.geometry import RandomReflectRotate, RandomReflectZoom
from mmpolyp.datasets.polyp import PolypDataset
from mmpolyp.datasets.public import (
    BKAIDataset,
    CVC300Dataset,
    CVCClinicDBDataset,
    CVCColonDBDataset,
    ETISDataset,
    KvasirSEGDataset,
    PolypGenDataset,
    PolypTestSets,
    PraNetDataset,
)
from mmpolyp.datasets.scenes import PastePolyp, PolypFreeCrop
from mmpolyp.datasets.transforms import LoadPolypImage, LoadPolypMask

__all__ = [
    "BKAIDataset",
    "CVC300Dataset",
    "CVCClinicDBDataset",
    "CVCColonDBDataset",
    "Defocus",
    "ETISDataset",
    "ExchangeColours",
    "Highlights",
    "KvasirSEGDataset",
    "LoadPolypImage",
    "LoadPolypMask",
    "PastePolyp",
    "PolypDataset",
    "PolypFreeCrop",
    "PolypGenDataset",
    "PolypTestSets",
    "PraNetDataset",
    "RandomReflectRotate",
    "RandomReflectZoom",
    "UnevenLight",
]
