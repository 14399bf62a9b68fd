"""The hooks that the configs name. They act the same under the toolbox's own train.py and test.py."""

from mmpolyp.engine.hooks.graphs import CudaGraphsHook
from mmpolyp.engine.hooks.history import HistoryHook, PatienceHook
from mmpolyp.engine.hooks.loading import LoadCheckpointHook
from mmpolyp.engine.hooks.overlay import OverlayHook
from mmpolyp.engine.hooks.progress import ProgressHook
from mmpolyp.engine.hooks.record import RecordHook
from mmpolyp.engine.hooks.saving import SaveCheckpointHook
from mmpolyp.engine.hooks.scores import ScoresHook
from mmpolyp.engine.hooks.speed import CompileHook, FusedOptimizerHook, MemoryHook, ResizeInWorkersHook
from mmpolyp.engine.hooks.steps import AccumulationHook, ClassCheckHook, FiniteLossHook, StepSeedHook

__all__ = [
    "AccumulationHook",
    "ClassCheckHook",
    "CompileHook",
    "CudaGraphsHook",
    "FiniteLossHook",
    "FusedOptimizerHook",
    "HistoryHook",
    "LoadCheckpointHook",
    "MemoryHook",
    "OverlayHook",
    "PatienceHook",
    "ProgressHook",
    "RecordHook",
    "ResizeInWorkersHook",
    "SaveCheckpointHook",
    "ScoresHook",
    "StepSeedHook",
]
