# Tests, lint and benchmarks. docs/development.md describes them.

SANITISERS = -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
CHECKED = $(BUILD)/checked
PEERS ?= $(BUILD)/peers
TEACHERS ?= $(BUILD)/teachers
TEST_ARROW ?= $(BUILD)/arrow
UNIT_SOURCES = $(sort $(wildcard tests/unit/*.c))
UNIT_OBJECTS = $(UNIT_SOURCES:%.c=$(BUILD)/%.o)
PRODUCT_OBJECTS = $(filter-out $(BUILD)/src/cli/main.o,$(OBJECTS))
TEST_ENVIRONMENT = $(MPI_ALLOW) DATA='$(if $(DATA),$(abspath $(DATA)))' RETAG='$(abspath $(CHECKED)/retag)' \
	RETAG_FAST='$(abspath $(BUILD)/retag)' PEERS='$(abspath $(PEERS))' TEACHERS='$(abspath $(TEACHERS))' \
	TEST_ARROW='$(abspath $(TEST_ARROW))'
PYTEST = $(TEST_ENVIRONMENT) $(PYTHON) -B -m pytest -c tests/pytest.ini

$(BUILD)/unit: $(UNIT_OBJECTS) $(PRODUCT_OBJECTS)
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(CHECKS) $(LDFLAGS) -o $@ $^ $(cunit_LIBS) $(LIBRARY_LIBS)

-include $(UNIT_OBJECTS:.o=.d)

# The teacher's encoder alone.
ENCODER_OBJECTS = $(filter $(addprefix $(BUILD)/src/,base/% kernel/% encoder/%),$(OBJECTS))
$(BUILD)/encode: $(BUILD)/tests/e2e/encode.o $(ENCODER_OBJECTS)
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(CHECKS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

-include $(BUILD)/tests/e2e/encode.d

# Arrow's library, and apart from it the pyarrow and DuckDB that judge what retag makes of it.
$(TEST_ARROW)/complete:
	micromamba create -y -q -p $(abspath $(TEST_ARROW)) -c conda-forge arrow-c-glib glib zlib expat python=3.11 pip
	$(TEST_ARROW)/bin/python -m venv --without-pip $(TEST_ARROW)/peers
	$(TEST_ARROW)/bin/python -m pip --python $(TEST_ARROW)/peers/bin/python install -q pyarrow duckdb pytz
	@touch $@

.PHONY: test-arrow checked test-programs unit e2e
test-arrow: $(TEST_ARROW)/complete

CHECKED_MAKE = $(MAKE) -j$(JOBS) BUILD=$(CHECKED) CFLAGS='-O1 -g1' CHECKS='$(SANITISERS)'
checked:
	@+$(CHECKED_MAKE) $(CHECKED)/retag $(CHECKED)/unit $(CHECKED)/kernels \
		$(CHECKED)/encode
	@+$(CHECKED_MAKE) ARROW= arrow_LIBS= $(CHECKED)/retag-without-arrow
	@+$(if $(wildcard $(TEST_ARROW)/complete),$(CHECKED_MAKE) ARROW=$(TEST_ARROW) $(CHECKED)/retag-with-arrow)

test-programs:
	@packaging/packages.sh install build test
	@$(MAKE) -j$(JOBS) all $(BUILD)/encode
	@$(MAKE) checked

# ONLY picks tests by name: make unit ONLY=rules, make e2e ONLY=gzip
unit: test-programs
	@$(CHECKED)/kernels
	@$(TEST_ENVIRONMENT) $(CHECKED)/unit $(ONLY)

e2e: test-programs
	@$(PYTEST) -n $$(($(JOBS) + 1)) --dist loadfile -m '$(if $(ONLY),,not full)' -k '$(ONLY)' tests/e2e

test: unit e2e

test-full: test
	@packaging/packages.sh install full
	@if command -v micromamba >/dev/null; then $(MAKE) $(PEERS)/bin/python; fi
	@$(PYTEST) -m full tests/e2e

# The kernels alone: as built, with the x86 sets emulated, or for Arm with CC=aarch64-linux-gnu-gcc.
KERNEL_OBJECTS = $(filter-out %/blas.o,$(filter $(BUILD)/src/kernel/% %/base/memory.o %/base/error.o,$(OBJECTS)))
$(BUILD)/kernels: $(BUILD)/tests/kernels/check.o $(KERNEL_OBJECTS)
	@$(CC) $(CFLAGS) $(CHECKS) $(LDFLAGS) -o $@ $^ -lm

-include $(BUILD)/tests/kernels/check.d

.PHONY: emulated-kernels arm-kernels
emulated-kernels:
	@$(MAKE) -j$(JOBS) BUILD=$(BUILD)/emulated CFLAGS='-O1 -w -Wno-psabi' CPPFLAGS=-DRETAG_EMULATE \
		$(X86_SETS:%=%_FLAGS='$(avx2_FLAGS) -include tests/kernels/emulate.h') $(BUILD)/emulated/kernels
	@$(BUILD)/emulated/kernels

arm-kernels:
	@$(MAKE) -j$(JOBS) BUILD=$(BUILD)/arm CC=aarch64-linux-gnu-gcc CHECKS=-Werror LDFLAGS=-static $(BUILD)/arm/kernels
	@qemu-aarch64 -cpu max $(BUILD)/arm/kernels

$(BUILD)/timer: $(BUILD)/tests/bench/timer.o $(PRODUCT_OBJECTS)
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

-include $(BUILD)/tests/bench/timer.d

$(PEERS)/bin/python:
	@command -v micromamba >/dev/null || { echo "make bench needs micromamba, or PEERS=DIR: an environment with PyTorch, sentence-transformers and ONNX Runtime" >&2; exit 1; }
	micromamba create -y -q -p $(abspath $(PEERS)) -c conda-forge python=3.12 pytorch-cpu 'onnxruntime=*=*cpu*' onnx numpy \
		sentence-transformers

$(BUILD)/hide_avx512.so: tests/bench/hide_avx512.c
	@$(CC) $(LANGUAGE) $(CFLAGS) -shared -fPIC -o $@ $<

# RETAG_ISA=avx2 holds the peers to AVX2 as well.
PEER_LIMIT = $(if $(filter avx2,$(RETAG_ISA)),$(abspath $(BUILD)/hide_avx512.so))

bench: $(BUILD)/retag $(BUILD)/timer $(PEERS)/bin/python $(if $(PEER_LIMIT),$(BUILD)/hide_avx512.so)
	@packaging/packages.sh install bench
	$(MPI_ALLOW) LD_PRELOAD='$(PEER_LIMIT)' $(PEERS)/bin/python -B tests/bench/bench.py --build $(BUILD) --data '$(DATA)' $(ONLY)

# The datasets of a result's columns are listed first, and come from the column table.
$(BUILD)/columns: $(BUILD)/tests/schema/columns.o $(PRODUCT_OBJECTS)
	@$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBRARY_LIBS)

-include $(BUILD)/tests/schema/columns.d

$(BUILD)/result.json: $(BUILD)/columns schemas/result.json
	@{ sed '/"datasets"/q' schemas/result.json; $<; sed -n '/^    "labels\/status"/,$$p' schemas/result.json; } > $@

.PHONY: schemas
schemas: $(BUILD)/result.json
	cp $< schemas/result.json

# ONLY picks teachers by name: make bench-teacher DATA=dir ONLY=all-MiniLM-L6-v2
.PHONY: bench-teacher
bench-teacher: $(BUILD)/encode $(PEERS)/bin/python
	TEACHERS='$(abspath $(TEACHERS))' PYTHONPATH=tests/e2e $(PEERS)/bin/python -B tests/bench/teacher.py \
		--build $(BUILD) --data '$(DATA)' $(ONLY)

.PHONY: bench-topics
bench-topics: $(BUILD)/retag $(PEERS)/bin/python
	$(PEERS)/bin/python -B tests/bench/topics.py --program $< --data '$(DATA)' $(ONLY)

C_FILES = $(sort $(wildcard src/*/*.[ch] tests/*/*.[ch]))
LINTED = $(sort $(SOURCES) src/parquet/absent.c $(wildcard tests/*/*.c))
SCRIPTS = $(wildcard .ci/run packaging/*.sh slurm/*.sbatch slurm/*.sh tests/*.sh tests/*/*.sh)
PYTHON_FILES = $(wildcard tests/*/*.py)

# Each file is compiled with warnings as errors, into the object that a build would make, and passed through clang-tidy.
$(BUILD)/lint/%.ok: %.c .clang-tidy | libraries
	@echo "LINT $<"
	@mkdir -p $(@D) $(BUILD)/$(*D)
	@$(COMPILE) $($(notdir $*)_FLAGS) -Werror -c $< -o $(BUILD)/$*.o
	@sed '1s|^[^:]*|$@|' $(BUILD)/$*.d > $(@:.ok=.d)
	@clang-tidy --quiet $< -- $(LANGUAGE) $(LIBRARY_CFLAGS) $($(notdir $*)_FLAGS) > $@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

-include $(LINTED:%.c=$(BUILD)/lint/%.d)

.PHONY: lint-c
lint-c: $(LINTED:%.c=$(BUILD)/lint/%.ok)

lint:
	@packaging/packages.sh install build test lint
	@clang-format --dry-run -Werror $(C_FILES)
	@tests/layers.sh
	@shellcheck -x $(SCRIPTS)
	@$(PYTHON) -m mypy --config-file tests/mypy.ini --cache-dir $(BUILD)/mypy $(PYTHON_FILES)
	@$(MAKE) -j$(JOBS) -k lint-c
	@$(MAKE) -j$(JOBS) $(BUILD)/result.json
	@diff schemas/result.json $(BUILD)/result.json || { echo "The column table has changed: run make schemas" >&2; exit 1; }

format:
	clang-format -i $(C_FILES)
