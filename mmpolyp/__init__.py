"""A model zoo for colonoscopy polyp segmentation, as a plugin for MMSegmentation.

Importing this package is light. ``import mmpolyp.components`` registers the models, datasets and hooks.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mmpolyp.errors import InputError
from mmpolyp.zoo import find_config

if TYPE_CHECKING:
    from mmpolyp.inference.predictor import Predictor
    from mmpolyp.scoring.arrays import score

__version__ = "0.2.0"
__all__ = ["InputError", "Predictor", "find_config", "score"]
_ON_FIRST_USE = {"Predictor": "inference.predictor", "score": "scoring.arrays"}  # they bring NumPy and OpenCV


def __getattr__(name: str) -> Any:
    if name in _ON_FIRST_USE:
        return getattr(import_module(f"mmpolyp.{_ON_FIRST_USE[name]}"), name)
    raise AttributeError(f"module 'mmpolyp' has no attribute {name!r}")
