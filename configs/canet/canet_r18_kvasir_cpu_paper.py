# The CPU-size CANet under the paper's augmentation and optimiser, at the best of three learning rates.
_base_ = [
    "../_base_/models/canet_r18.py",
    "../_base_/datasets/kvasir.py",
    "../_base_/schedules/canet.py",
    "../_base_/default_runtime.py",
]

optim_wrapper = dict(optimizer=dict(lr=1e-3))
train_cfg = dict(max_epochs=20)
train_dataloader = dict(batch_sampler=dict(total_batch_size=8))
