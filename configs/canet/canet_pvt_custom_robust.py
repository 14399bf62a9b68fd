# CANet under the robust recipe, on your own folder: pass it as --data-root. Not yet trained.
_base_ = "canet_pvt_kvasir_robust.py"

train_dataloader = dict(dataset=dict(type="PolypDataset"))
val_dataloader = dict(dataset=dict(type="PolypDataset"))
test_dataloader = dict(
    dataset=dict(_delete_=True, type="PolypDataset", data_root="data", split="test", pipeline=_base_.test_pipeline)
)
