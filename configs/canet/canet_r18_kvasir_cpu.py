# CANet on ResNet-18 and Kvasir-SEG, within 20 minutes on two cores.
_base_ = [
    "../_base_/models/canet_r18.py",
    "../_base_/datasets/kvasir.py",
    "../_base_/schedules/short.py",
    "../_base_/default_runtime.py",
]

# Chosen on the validation images.
train_pipeline = [
    dict(type="LoadPolypImage"),
    dict(type="LoadPolypMask"),
    dict(type="RandomReflectRotate", prob=0.5, degree=90),
    dict(type="RandomFlip", prob=0.5, direction="horizontal"),
    dict(type="RandomFlip", prob=0.5, direction="vertical"),
    dict(type="PackSegInputs"),
]
train_dataloader = dict(batch_sampler=dict(total_batch_size=8), dataset=dict(pipeline=train_pipeline))
