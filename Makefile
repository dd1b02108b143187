# The front door. CMake does the building, with CUDA wherever it finds nvcc.
#   make demo          set up, build and run the flights example
#   make test          set up, build and run every test on each device that works
#   make test-gpu      the same with what is installed, offline; a missing GPU is a failure
#   make sanitize      the C tests and short fuzzing runs under ASan and UBSan, on the CPU
#   make fuzz          each libFuzzer target, for FUZZ_SECONDS
#   make soak          random operations for SOAK_SECONDS, checking that memory stays flat
#   make test-install  the wheel, the sdist and a git URL, each in a clean environment
#   make sanitize-gpu  the kernels under compute-sanitizer's memcheck and racecheck
#   make lint          clang-format, clang-tidy, Checkstyle, ruff and mypy
#   make install       the libraries, headers, jar and colonnade-bench, under PREFIX

PYTHON ?= python3
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
# Where cmocka is, if it is not in a system folder.
CMOCKA_PREFIX ?=
FUZZ_SECONDS ?= 60
SOAK_SECONDS ?= 600
ROUTES ?= wheel sdist git

VENV := $(CURDIR)/.venv
export PATH := $(VENV)/bin:$(PATH)
export PYTHONPATH := $(CURDIR)/python
C_FILES = $(shell find include src bench tests examples fuzz java -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')

# $(call compile,FOLDER,OPTIONS)
compile = cmake -B $(1) -DCMAKE_PREFIX_PATH="$(CMOCKA_PREFIX)" $(2) $(CMAKE_FLAGS) && \
	cmake --build $(1) --parallel $(JOBS)
# $(call c_tests,FOLDER)
c_tests = ctest --test-dir $(1) --output-on-failure --no-tests=error --parallel $(JOBS)

.PHONY: build setup demo test build-gpu test-gpu sanitize sanitize-gpu lint install clean \
	setup-dev build-sanitize fuzz soak test-install
# The steps of a target run in order; each uses every core itself.
.NOTPARALLEL:

build: setup
	$(call compile,build/main,-G Ninja -DCOLONNADE_PYTHON=ON -DPython_EXECUTABLE=$(VENV)/bin/python)

# The demo needs far less than the tests and linters do.
setup: $(VENV)/ready-build
setup-dev: $(VENV)/ready-dev

$(VENV)/ready-%: requirements-%.txt requirements-build.txt scripts/install-packages
	scripts/install-packages $* $(PYTHON)
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check --no-compile -r $<
	touch $(VENV)/ready-build $@

demo: build
	$(VENV)/bin/python examples/flights.py

# Tests run side by side, so idle OpenMP threads must not spin.
test test-gpu sanitize: export OMP_WAIT_POLICY := passive

test: setup-dev build
	$(call c_tests,build/main)
	$(VENV)/bin/python -m pytest -q -n $(JOBS) --ignore tests/dask_backend
	$(VENV)/bin/python -m pytest -q tests/dask_backend # Its clusters use every core.

test-gpu sanitize-gpu: export COLONNADE_DEVICE ?= cuda
test-gpu sanitize-gpu: export COLONNADE_REQUIRE_GPU := 1

build-gpu:
	$(call compile,build/gpu,-DCOLONNADE_PYTHON=ON -DPython_EXECUTABLE="$$(command -v $(PYTHON))")

test-gpu: build-gpu
	$(call c_tests,build/gpu)
	$(PYTHON) -m pytest -q $(PYTEST_FLAGS)

# One clang build serves the sanitized tests and the fuzzers.
build-sanitize: setup-dev
	$(call compile,build/sanitize,-G Ninja -DCMAKE_C_COMPILER=clang -DCOLONNADE_SANITIZE=ON \
	  -DCOLONNADE_CUDA=OFF -DCOLONNADE_JAVA=OFF)

sanitize: build-sanitize
	COLONNADE_DEVICE=cpu $(call c_tests,build/sanitize)

fuzz: build-sanitize
	for target in $(basename $(notdir $(wildcard fuzz/fuzz_*.c))); do \
	  mkdir -p build/corpus/$$target && \
	  build/sanitize/fuzz/$$target -dict=fuzz/words.dict -artifact_prefix=build/corpus/ \
	    -max_total_time=$(FUZZ_SECONDS) build/corpus/$$target || exit; \
	done

soak: setup-dev build
	build/main/tests/c/soak $(SOAK_SECONDS)

test-install: setup-dev
	tests/install/python-package $(ROUTES)

sanitize-gpu: build-gpu
	for tool in memcheck racecheck; do \
	  compute-sanitizer --tool $$tool --show-backtrace no --error-exitcode 1 \
	    $(PYTHON) -m pytest -q -m sanitize $(PYTEST_FLAGS) || exit; \
	done

# clang-tidy cannot parse this CUDA version's .cu files, so it reads the C and the shared row code.
lint: setup-dev build
	clang-format --dry-run --Werror $(C_FILES)
	sed -n 's|.*"file": "\($(CURDIR)/.*\.c\)".*|\1|p' build/main/compile_commands.json | \
	  grep -v '^$(CURDIR)/build/' | sort -u | \
	  xargs -d '\n' -P $(JOBS) -n 1 clang-tidy --quiet -p build/main \
	  --extra-arg=-idirafter$$($(CC) -print-file-name=include)
	checkstyle -c java/checkstyle.xml java/src bench/java
	ruff check .
	ruff format --check .
	mypy

install: build
	cmake --install build/main --prefix "$(PREFIX)"

clean:
	rm -rf build python/colonnade/*.so
