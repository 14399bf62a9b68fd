# CANet on Kvasir-SEG under the robust recipe. Not yet trained.
_base_ = [
    "../_base_/models/canet_pvt.py",
    "../_base_/datasets/kvasir.py",
    "../_base_/pipelines/robust.py",
    "../_base_/schedules/robust.py",
    "../_base_/default_runtime.py",
]

model = dict(
    data_preprocessor=dict(resize="antialias"),
    decode_head=dict(loss_decode=[dict(type="BinaryCELoss"), dict(type="BinaryDiceLoss", per_image=True)]),
)
train_dataloader = dict(dataset=dict(pipeline=_base_.robust_pipeline))
