# A thin front for the CMake presets: default, strict, edit or cpu.
PRESET ?= default
PYTHON ?= python3
FUZZ ?= formula npy text checkpoint
FUZZ_SECONDS ?= 90
BUILD := $(if $(filter cpu edit,$(PRESET)),build-$(PRESET),build)
SHELL_SCRIPTS = .ci/run bench/speed-up examples/sweep.slurm $(filter-out %.py scripts/bundle,$(wildcard scripts/* scripts/bundle/*))

export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell nproc)

.PHONY: run build test sanitize sanitize-build fuzz bench package gpu-bundle sass lint format clean configure
.NOTPARALLEL:

# A first run compiles only what this machine needs. Once any other target has built the rest, that stays.
run: OPTIONS := $(if $(shell grep -s MIXULA_THIS_MACHINE:BOOL=OFF $(BUILD)/CMakeCache.txt),,-DMIXULA_THIS_MACHINE=ON)
run: build
	@ls $(BUILD)/lib/libmixula_cuda.* > /dev/null 2>&1 || echo "This build is CPU-only; CUDA needs nvcc 13."
	$(BUILD)/bin/mixula sweep examples/dimension-sweep.toml --out results/dimension-sweep --force

build: configure
	cmake --build --preset $(PRESET) --target mixula_program

test: configure
	cmake --build --preset $(PRESET)
	ctest --preset $(PRESET) --no-tests=error --parallel $$(nproc)

sanitize: sanitize-build
	scripts/test-sanitized build-sanitize

sanitize-build:
	@scripts/install-packages build
	cmake --preset sanitize
	cmake --build --preset sanitize

fuzz:
	@scripts/install-packages build
	@scripts/install-packages fuzz
	cmake -S tests/fuzz -B build-fuzz -G Ninja -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_CXX_FLAGS="$$(scripts/clang-flags)"
	cmake --build build-fuzz
	cd build-fuzz && for target in $(FUZZ); do \
	  ./mixula_fuzz --$$target $$target -max_total_time=$(FUZZ_SECONDS) -max_len=2048 -timeout=20 || exit; \
	done

bench: configure
	cmake --build --preset $(PRESET) --target mixula_program mixula_bench
	$(BUILD)/bin/mixula_bench
	$(PYTHON) bench/compare.py --program $(BUILD)/bin/mixula --json results/compare.json

package: OPTIONS := -DMIXULA_EVERY_CARD=ON
package: build
	cd $(BUILD) && cpack

gpu-bundle: configure
	cmake --build --preset $(PRESET)
	scripts/make-bundle $(BUILD) gpu-bundle

sass: configure
	cmake --build --preset $(PRESET) --target mixula_cubin mixula_bench
	scripts/check-sass $(BUILD)

lint: configure
	scripts/install-packages lint
	scripts/format --check
	scripts/python-tool ruff check
	scripts/python-tool mypy
	shellcheck $(SHELL_SCRIPTS)
	scripts/tidy.py $(BUILD)

format:
	scripts/install-packages lint
	scripts/format

clean:
	rm -rf build build-cpu build-edit build-fuzz build-newest build-sanitize gpu-bundle

configure:
	@scripts/install-packages build
	@command -v cmake > /dev/null || { echo "mixula needs CMake 4.4 and GCC 16; see README.md." >&2 && exit 1; }
	cmake --preset $(PRESET) $(OPTIONS)
