# The CPU-size CANet under the robust recipe. Its 18 epochs take as long as the 20 of canet_r18_kvasir_cpu_paper.
_base_ = [
    "../_base_/models/canet_r18.py",
    "../_base_/datasets/kvasir.py",
    "../_base_/pipelines/robust.py",
    "../_base_/schedules/robust.py",
    "../_base_/default_runtime.py",
]

optim_wrapper = dict(optimizer=dict(lr=1e-3))
train_cfg = dict(max_epochs=18)
train_dataloader = dict(batch_sampler=dict(total_batch_size=8), dataset=dict(pipeline=_base_.robust_pipeline))
