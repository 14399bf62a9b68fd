# PVT-DMHFR on Kvasir-SEG under the robust recipe, at CANet's input size. Not yet trained.
_base_ = [
    "../_base_/models/dmhfr_pvt.py",
    "../_base_/datasets/kvasir.py",
    "../_base_/pipelines/robust.py",
    "../_base_/schedules/robust.py",
    "../_base_/default_runtime.py",
]

model = dict(data_preprocessor=dict(size=256))
train_dataloader = dict(dataset=dict(pipeline=_base_.robust_pipeline))
