PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready

UPSTREAM := $(CURDIR)/.upstream

.PHONY: demo test test-gpu test-upstream lint install

demo: $(READY)
	$(BIN)/mmpolyp demo

# On the CPU, whose results are repeatable. Waiting threads sleep, since the tests' processes share the cores.
test: $(READY)
	CUDA_VISIBLE_DEVICES= OMP_WAIT_POLICY=passive $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

test-gpu: $(READY)
	$(BIN)/pytest -m gpu

# OpenMMLab's last releases, as clusters have them. It needs micromamba. `pytest` alone tests the installed copy.
test-upstream: $(UPSTREAM)/.ready
	$(UPSTREAM)/bin/pip install --requirement requirements-beside-toolbox.txt
	$(UPSTREAM)/bin/pip install --no-deps .
	$(UPSTREAM)/bin/pytest tests/test_upstream.py tests/test_checkpoints.py tests/test_distributed.py::test_two_processes_train_and_score_as_one

$(UPSTREAM)/.ready:
	micromamba create --yes --quiet --prefix $(UPSTREAM) --channel conda-forge \
		python=3.10 'mmcv=2.1.0=cpu*' torchvision 'numpy<2' pip
	$(UPSTREAM)/bin/pip install mmsegmentation==1.2.2 mmpretrain ftfy regex timm 'opencv-python-headless<4.12' pytest hypothesis
	touch $@

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: $(READY)

# The toolbox's OpenCV needs libGL. Where that is missing, as on many servers, the headless build takes its place.
$(READY): setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --editable '.[dev]'
	$(BIN)/python -c 'import cv2' 2>/dev/null || { \
		$(BIN)/pip uninstall --yes opencv-python opencv-python-headless && $(BIN)/pip install opencv-python-headless; }
	touch $@
