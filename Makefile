# The front door. CMakeLists.txt is the build.
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
PREFIX ?= /usr/local
PORTABLE_ONLY ?= OFF
CUDA ?= ON
WERROR ?= OFF
MAKEFLAGS += --no-print-directory

CONFIGURE = cmake -S . -B $(BUILD) -DCMAKE_INSTALL_PREFIX="$(PREFIX)" -DKERF_CUDA=$(CUDA) \
  -DKERF_PORTABLE_ONLY=$(PORTABLE_ONLY) -DKERF_WERROR=$(WERROR) --log-level=NOTICE
COMPILE = cmake --build $(BUILD) -j $(JOBS)
CTEST = ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure
BEST_SET = $(shell grep -owE 'avx|avx2|avx512vl' /proc/cpuinfo | sort | tail -n 1 | cut -c 1-6)
DEMO_PYTHON = $(BUILD)/demo/venv/bin/python -B
TOOLS = g++ cmake libhwloc-dev $(if $(filter ON aarch64,$(PORTABLE_ONLY) $(shell uname -m)),,nasm)
BENCH_TOOLS = libbenchmark-dev nlohmann-json3-dev
TEST_TOOLS = $(TOOLS) $(BENCH_TOOLS) libgtest-dev libgmock-dev libboost-context-dev libtbb-dev python3-venv

.PHONY: all install deb wheel demo demo-pytorch demo-inference test-build test quick test-packaging test-applications gpu-check compare bench fit lint format clean

all:
	$(CONFIGURE)
	$(COMPILE) --target kerf_products

install: all
	DESTDIR="$(DESTDIR)" cmake --install $(BUILD)
	$(if $(DESTDIR),,$(if $(filter /usr /usr/local,$(PREFIX)),-ldconfig))

deb: override PREFIX = /usr
deb:
	@scripts/require $(TOOLS) $(BENCH_TOOLS) liblapack-dev liblapacke-dev dpkg-dev file
	$(CONFIGURE) -DKERF_INSTALL_PYTHONDIR=lib/python3/dist-packages
	$(COMPILE) --target kerf_products
	cd $(BUILD) && cpack
	$(CONFIGURE) -UKERF_INSTALL_PYTHONDIR

wheel:
	@scripts/require $(TOOLS) python3-venv
	scripts/wheel $(BUILD)

# It installs Kerf as a user would, but compiles only the kernel set that this CPU runs best.
.PHONY: demo-venv
demo-venv:
	@scripts/require $(TOOLS) python3-venv
	@CMAKE_BUILD_PARALLEL_LEVEL=$(JOBS) benchmark/install-for-demo $(BUILD)/demo \
	  --config-settings=cmake.define.KERF_SETS=$(BEST_SET) \
	  --config-settings=cmake.define.KERF_PORTABLE_ONLY=$(PORTABLE_ONLY)

demo: demo-venv
	$(DEMO_PYTHON) benchmark/demo.py

demo-pytorch: demo-venv
	$(DEMO_PYTHON) -m pip install --quiet torch
	$(DEMO_PYTHON) benchmark/demo.py benchmark/pytorch_jobs.py

demo-inference: demo-venv
	$(DEMO_PYTHON) -m pip install --quiet safetensors 'tokenizers==1.*' huggingface_hub
	$(DEMO_PYTHON) docs/distilgpt2.py "$$($(DEMO_PYTHON) -c 'import kerf_blas; print(kerf_blas.get_library())')"

test-build:
	@scripts/require $(TEST_TOOLS) gfortran libblas-test liblapack-test liblapack-dev liblapacke-dev \
	  pkgconf meson ninja-build dpkg-dev file git libomp5 libblas64-3 \
	  python3-numpy python3-scipy python3-sklearn python3-pytest python3-hypothesis
	$(CONFIGURE) -DKERF_TESTS=ON
	$(COMPILE)

test: test-build
	$(CTEST) --label-exclude packaging

# Each way to install Kerf. Three of them compile it again.
test-packaging: test-build
	$(CTEST) --label-regex packaging

# The unit tests, thinned out, on the set that this CPU runs best. For example: make quick ONLY='Gemm*'
quick: override BUILD := $(BUILD)/quick
quick: override CUDA = OFF
quick: ONLY ?= *
quick: FILTER = $(ONLY)$(if $(BEST_SET),$(if $(findstring -,$(ONLY)),:,-)*/portable)
quick:
	@scripts/require $(TOOLS) libgtest-dev
	$(CONFIGURE) -DKERF_TESTS=ON -DKERF_BENCH=OFF -DKERF_SETS=$(BEST_SET)
	$(COMPILE) --target kerf_test
	@$(BUILD)/test/kerf_test --gtest_list_tests --gtest_filter='$(FILTER)' | grep -q '^  ' || \
	  { echo 'No test matches ONLY=$(ONLY). $(BUILD)/test/kerf_test --gtest_list_tests names them.' >&2; exit 1; }
	KERF_TEST_LIGHT=1 $(BUILD)/test/kerf_test --gtest_brief=1 --gtest_filter='$(FILTER)'

# Real programs on Kerf: Python's packages, R, Octave, ScaLAPACK and HPL; MKL if micromamba is there to
# fetch it, and Julia if it is on the PATH. They take about ten gigabytes to install.
test-applications: MKL = $(and $(filter x86_64,$(shell uname -m)),$(shell command -v micromamba),$(BUILD)/peers/conda/lib)
test-applications:
	@scripts/require $(TOOLS) python3-venv r-base-core octave scalapack-mpi-test openmpi-bin hpcc libblas64-3 gfortran
	@scripts/venv $(BUILD)/applications torch expecttest hypothesis jax faiss-cpu opencv-python-headless casadi cvxopt
	$(if $(MKL),@scripts/peers $(BUILD)/peers)
	@$(MAKE) all
	ctest/applications/run $(BUILD)/libkerf.so $(BUILD)/applications/bin/python $(MKL)

# It needs only CMake, a compiler and the CUDA toolkit. The GPU's part is the same without NASM.
gpu-check: override BUILD := $(BUILD)/gpu-check
gpu-check: override CUDA = ON
gpu-check: PORTABLE_ONLY = $(if $(shell command -v nasm),OFF,ON)
gpu-check:
	$(CONFIGURE) -DKERF_BENCH=OFF
	test/cuda/gpu-check $(BUILD) $(JOBS)

# Installs the strongest peers, and runs kerf-bench against them. For example: make compare SUITES=small ARGS=--threads=2
compare: SUITES ?= small skinny large level3 level2 level1 corners edges batch inference lapack spectral solvers
compare:
	@scripts/require $(TOOLS) $(BENCH_TOOLS) python3-venv
	@scripts/peers $(BUILD)/peers
	@$(MAKE) all
	status=0; for suite in $(SUITES); do \
	  xargs -d '\n' -a $(BUILD)/peers/arguments $(BUILD)/kerf-bench --excuse-peers --suite $$suite $(ARGS) || status=1; \
	done; exit $$status

# For example: make bench PEER=/path/to/libmkl_rt.so ARGS=--benchmark_filter=batch
bench:
	@scripts/require $(TOOLS) $(BENCH_TOOLS)
	$(CONFIGURE) -DKERF_BENCHMARKS=ON
	$(COMPILE) --target kerf_benchmark first_call
	$(BUILD)/benchmark/kerf_benchmark $(if $(PEER),--peer=$(PEER)) $(ARGS)

# Rewrites the tuning of the set that KERF_ARCH or this CPU picks. NUMBERS limits it to those named.
fit:
	@scripts/require $(TOOLS) $(BENCH_TOOLS)
	$(CONFIGURE) -DKERF_BENCHMARKS=ON
	$(COMPILE) --target kerf-fit
	$(BUILD)/benchmark/fit/kerf-fit kernel/tuning $(NUMBERS)

# Version 22 passes over the system's headers, and so takes a third of the time.
lint: TIDY ?= $(shell apt-cache show clang-tidy-22 >/dev/null 2>&1 && echo clang-tidy-22 || echo clang-tidy)
lint:
	@scripts/require $(TEST_TOOLS) clang-format $(TIDY) shellcheck
	$(CONFIGURE) -DKERF_TESTS=ON -DKERF_BENCHMARKS=ON
	scripts/lint $(BUILD) $(JOBS) $(TIDY)

format:
	git ls-files -z -co --exclude-standard '*.c' '*.cpp' '*.cu' '*.h' '*.hpp' | xargs -0 clang-format -i

clean:
	rm -rf $(BUILD)
