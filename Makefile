# The front door. CMakeLists.txt is the build.
BUILD ?= build
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
PORTABLE_ONLY ?= OFF
WERROR ?= OFF
MAKEFLAGS += --no-print-directory

CONFIGURE = cmake -S . -B $(BUILD) -DKERF_PORTABLE_ONLY=$(PORTABLE_ONLY) -DKERF_WERROR=$(WERROR) \
  --log-level=WARNING
COMPILE = cmake --build $(BUILD) -j $(JOBS)
TOOLS = g++ cmake libhwloc-dev $(if $(filter ON,$(PORTABLE_ONLY)),,nasm)

.PHONY: all demo test test-applications bench lint format clean

all:
	$(CONFIGURE)
	$(COMPILE) --target kerf kerf_static

demo:
	@scripts/require $(TOOLS) python3-venv
	@$(MAKE) all
	@scripts/venv $(BUILD)/venv
	$(BUILD)/venv/bin/python -B benchmark/demo.py $(BUILD)/libkerf.so

test:
	@scripts/require $(TOOLS) libgtest-dev gfortran libblas-test liblapack-test python3-venv \
	  python3-numpy python3-scipy python3-sklearn python3-pytest python3-hypothesis
	$(CONFIGURE) -DKERF_TESTS=ON
	$(COMPILE)
	ctest --test-dir $(BUILD) -j $(JOBS) --output-on-failure

# R, Octave, ScaLAPACK and HPL on Kerf. They take about a gigabyte to install.
test-applications:
	@scripts/require $(TOOLS) r-base-core octave scalapack-mpi-test openmpi-bin hpcc
	@$(MAKE) all
	ctest/applications/run $(BUILD)/libkerf.so

# For example: make bench PEER=/path/to/libmkl_rt.so ARGS=--benchmark_filter=batch
bench:
	@scripts/require $(TOOLS) libbenchmark-dev
	$(CONFIGURE) -DKERF_BENCHMARKS=ON
	$(COMPILE) --target kerf_benchmark first_call
	$(BUILD)/benchmark/kerf_benchmark $(if $(PEER),--peer=$(PEER)) $(ARGS)

lint:
	@scripts/require $(TOOLS) libgtest-dev libbenchmark-dev clang-format clang-tidy shellcheck python3-venv
	$(CONFIGURE) -DKERF_TESTS=ON -DKERF_BENCHMARKS=ON
	scripts/lint $(BUILD) $(JOBS)

format:
	git ls-files -z -co --exclude-standard '*.c' '*.cpp' '*.h' | xargs -0 clang-format -i

clean:
	rm -rf $(BUILD)
