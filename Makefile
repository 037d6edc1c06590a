# A thin front for the CMake presets: default, strict, edit or cpu.
PRESET ?= default
PYTHON ?= python3
BUILD := $(if $(filter cpu edit,$(PRESET)),build-$(PRESET),build)
SHELL_SCRIPTS = .ci/run bench/speed-up examples/sweep.slurm $(filter-out %.py scripts/bundle,$(wildcard scripts/* scripts/bundle/*))

.PHONY: run test bench package gpu-bundle sass lint format clean configure
.NOTPARALLEL:

run: configure
	cmake --build --preset $(PRESET) --target mixula_program
	@ldd $(BUILD)/bin/mixula | grep -q libcudart || echo "This build is CPU-only; CUDA needs nvcc 13."
	$(BUILD)/bin/mixula sweep examples/dimension-sweep.toml --out results/dimension-sweep --force

test: configure
	cmake --build --preset $(PRESET)
	ctest --preset $(PRESET) --no-tests=error --parallel $$(nproc)

bench: configure
	cmake --build --preset $(PRESET) --target mixula_program mixula_bench
	$(BUILD)/bin/mixula_bench
	$(PYTHON) bench/compare.py --program $(BUILD)/bin/mixula --json results/compare.json

package: configure
	cmake --build --preset $(PRESET) --target mixula_program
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
	PATH="$$(scripts/conda-tool tidy):$$PATH" scripts/tidy.py $(BUILD)

format:
	scripts/install-packages lint
	scripts/format

clean:
	rm -rf build build-cpu build-edit gpu-bundle

configure:
	@scripts/install-packages build
	cmake --preset $(PRESET)
