# Every target sets up what it needs in .venv. Only `make test` installs PyTorch.
PYTHON ?= python3
BIN := .venv/bin
PIP := -m pip install --quiet --disable-pip-version-check
TORCH := torch==2.13.0
PEERS := .venv-bench/bin

export TQDM_DISABLE := 1
unexport PYTHONPATH

.PHONY: book test lab notebooks bench reproduce clean

book: .venv/.book
	$(BIN)/jupyter-book build . --toc book/_toc.yml --all --quiet --warningiserror --nitpick --keep-going
	@echo "Open _build/html/index.html"

test: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(MAKE) book
	$(BIN)/python -m pytest
	$(BIN)/python -m pytest --nbval --nbval-current-env chapters

lab: .venv/.book
	env -u TQDM_DISABLE $(BIN)/jupyter lab chapters $(ARGS)

# Runs the chapters again and stores their outputs. CHAPTER=07 picks one.
notebooks: .venv/.book
	PATH="$(CURDIR)/$(BIN):$$PATH" jupyter nbconvert --to notebook --execute --inplace \
		--ExecutePreprocessor.record_timing=False chapters/$(CHAPTER)*.ipynb

bench: .venv-bench/.peers
	$(PEERS)/python -m benchmarks.speed $(ROW)

reproduce: .venv/.book
	$(BIN)/python -m benchmarks.papers $(ROW)

clean:
	rm -rf _build

.venv/.book: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python $(PIP) --constraint requirements.txt --editable '.[book]'
	touch $@

# On Linux, PyPI's PyTorch is a CUDA build of several GB. Take a local wheel, or else the CPU build.
.venv/.test: .venv/.book
	$(BIN)/python $(PIP) --no-deps --no-index $(TORCH) 2>/dev/null || \
		$(BIN)/python $(PIP) --no-deps --index-url https://download.pytorch.org/whl/cpu $(TORCH)
	$(BIN)/python $(PIP) --constraint requirements.txt --editable '.[book,test,deep]' $(TORCH)
	touch $@

.venv-bench/.peers: pyproject.toml requirements.txt benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	$(PEERS)/python $(PIP) --constraint requirements.txt --editable . \
		--requirement benchmarks/requirements.txt
	$(PEERS)/python $(PIP) --no-deps karateclub==1.3.3
	touch $@
