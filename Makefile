# Every target sets up what it needs in .venv. `make book` and `make lab` need no PyTorch.
PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check
TORCH := torch==2.13.0
PEERS := .venv-bench/bin

# On Linux, PyPI's PyTorch is a CUDA build of several GB. Take a local wheel, or else the CPU build.
install_torch = $(1)/python $(PIP) --no-deps --no-index $(TORCH) 2>/dev/null || \
	$(1)/python $(PIP) --no-deps --index-url https://download.pytorch.org/whl/cpu $(TORCH)

export TQDM_DISABLE := 1
unexport PYTHONPATH

.PHONY: book test deep lab notebooks assignments grade mutants bench reproduce clean

book: .venv/.book
	$(BIN)/jupyter-book build . --toc book/_toc.yml --all --quiet --warningiserror --nitpick --keep-going
	@echo "Open _build/html/index.html"

test: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(MAKE) book
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses auto --maxprocesses 4 --dist loadfile \
		--nbval --nbval-current-env chapters refimpl tests

mutants: .venv/.test
	$(BIN)/python -m tests.mutants $(ARGS)

deep: .venv/.deep

lab: .venv/.book
	env -u TQDM_DISABLE $(BIN)/jupyter lab chapters $(ARGS)

# Runs the chapters again and stores their outputs. CHAPTER=07 picks one.
notebooks: .venv/.deep
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter nbconvert --to notebook --execute --inplace \
		--ExecutePreprocessor.record_timing=False chapters/$(CHAPTER)*.ipynb

SEED ?= 0

assignments: .venv/.course
	$(BIN)/python -m assignments.release --seed $(SEED)

grade: .venv/.course .venv/.deep
	$(if $(and $(ASSIGNMENT),$(SUBMISSIONS)),,$(error use: make grade ASSIGNMENT=1 SUBMISSIONS=folder))
	$(BIN)/python -m assignments.grade $(ASSIGNMENT) "$(SUBMISSIONS)" --seed $(SEED) $(ARGS)

bench: .venv-bench/.peers
	$(PEERS)/python -m benchmarks.speed $(ROW)

reproduce: .venv/.deep
	$(BIN)/python -m benchmarks.papers $(ROW)

clean:
	rm -rf _build

.venv/.book: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python $(PIP) --constraint requirements.txt --editable '.[book]'
	touch $@

.venv/.deep: .venv/.book
	$(call install_torch,$(BIN))
	$(BIN)/python $(PIP) --constraint requirements.txt $(TORCH)
	touch $@

# nbgrader's own panels would otherwise open in the readers' JupyterLab.
.venv/.course: .venv/.book
	$(BIN)/python $(PIP) --constraint requirements.txt --editable '.[book,course]'
	$(BIN)/jupyter-labextension disable --level sys_prefix @jupyter/nbgrader 2>/dev/null
	touch $@

.venv/.test: .venv/.deep .venv/.course
	$(BIN)/python $(PIP) --constraint requirements.txt --editable '.[book,test,deep]' $(TORCH)
	touch $@

.venv-bench/.peers: pyproject.toml requirements.txt benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	$(call install_torch,$(PEERS))
	$(PEERS)/python $(PIP) --constraint requirements.txt --editable . $(TORCH) \
		--requirement benchmarks/requirements.txt
	$(PEERS)/python $(PIP) --no-deps karateclub==1.3.3
	touch $@
