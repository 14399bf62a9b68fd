# CANet at a size that trains on a CPU. The settings were chosen on Kvasir-SEG's validation images.
_base_ = "canet_pvt.py"

model = dict(
    data_preprocessor=dict(size=192, resize="antialias"),
    backbone=dict(_delete_=True, type="TimmEncoder", model_name="resnet18.a1_in1k"),
    decode_head=dict(
        mcam_channels=16,
        loss_decode=[dict(type="BinaryCELoss"), dict(type="BinaryDiceLoss", per_image=True)],
    ),
)
