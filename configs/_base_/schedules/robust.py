# The schedule of docs/robust.md: AdamW, a warm-up and a cosine decay.
# The rate is CANet's and the length DMHFR's. Neither has been tuned for a PVT under this recipe.
_base_ = "short.py"

optim_wrapper = dict(optimizer=dict(lr=1e-4))
train_cfg = dict(max_epochs=100)
