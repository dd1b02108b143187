# The front door. CMake does the building, with CUDA wherever it finds nvcc.
#   make demo          set up, build and run the flights example
#   make test          set up, build and run every test on each device that works
#   make test-gpu      the same with what is installed, offline; a missing GPU is a failure
#   make sanitize      the C tests under AddressSanitizer and UBSan, on the CPU
#   make sanitize-gpu  the kernels under compute-sanitizer's memcheck and racecheck
#   make lint          clang-format, clang-tidy, ruff and mypy
#   make install       the libraries, headers and colonnade-bench, under PREFIX

PYTHON ?= python3
PREFIX ?= /usr/local
JOBS ?= $(shell nproc)
# Where cmocka is, if it is not in a system folder.
CMOCKA_PREFIX ?=

VENV := $(CURDIR)/.venv
export PATH := $(VENV)/bin:$(PATH)
export PYTHONPATH := $(CURDIR)/python
C_FILES = $(shell find include src bench tests examples -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh')

# $(call compile,FOLDER,OPTIONS)
compile = cmake -B $(1) -DCMAKE_PREFIX_PATH="$(CMOCKA_PREFIX)" $(2) $(CMAKE_FLAGS) && \
	cmake --build $(1) --parallel $(JOBS)
# $(call c_tests,FOLDER)
c_tests = ctest --test-dir $(1) --output-on-failure --no-tests=error

.PHONY: build setup demo test build-gpu test-gpu sanitize sanitize-gpu lint install clean

build: setup
	$(call compile,build/main,-G Ninja -DCOLONNADE_PYTHON=ON -DPython_EXECUTABLE=$(VENV)/bin/python)

setup: $(VENV)/ready

$(VENV)/ready: requirements-dev.txt scripts/install-packages
	scripts/install-packages $(PYTHON)
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(VENV)/bin/python -m pip install --quiet --disable-pip-version-check -r requirements-dev.txt
	touch $@

demo: build
	$(VENV)/bin/python examples/flights.py

test: build
	$(call c_tests,build/main)
	OMP_WAIT_POLICY=passive $(VENV)/bin/python -m pytest -q -n $(JOBS)

test-gpu sanitize-gpu: export COLONNADE_DEVICE ?= cuda
test-gpu sanitize-gpu: export COLONNADE_REQUIRE_GPU := 1

build-gpu:
	$(call compile,build/gpu,-DCOLONNADE_PYTHON=ON -DPython_EXECUTABLE="$$(command -v $(PYTHON))")

test-gpu: build-gpu
	$(call c_tests,build/gpu)
	$(PYTHON) -m pytest -q $(PYTEST_FLAGS)

sanitize: setup
	$(call compile,build/sanitize,-G Ninja -DCOLONNADE_SANITIZE=ON -DCOLONNADE_CUDA=OFF)
	COLONNADE_DEVICE=cpu $(call c_tests,build/sanitize)

sanitize-gpu: build-gpu
	for tool in memcheck racecheck; do \
	  compute-sanitizer --tool $$tool --show-backtrace no --error-exitcode 1 $(PYTHON) -m pytest -q -m sanitize || exit; \
	done

# clang-tidy cannot parse this CUDA version, so it reads the host code and the shared row code.
lint: build
	clang-format --dry-run --Werror $(C_FILES)
	printf '%s\n' $(filter-out src/cuda/% tests/c/test_cuda.c,$(filter %.c,$(C_FILES))) | \
	  xargs -P $(JOBS) -n 1 clang-tidy --quiet -p build/main \
	  --extra-arg=-idirafter$$($(CC) -print-file-name=include)
	ruff check .
	ruff format --check .
	mypy

install: build
	cmake --install build/main --prefix "$(PREFIX)"

clean:
	rm -rf build python/colonnade/*.so
