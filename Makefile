# make [all] | demo | test [DATA=dir] | test-full [DATA=dir] | lint | format | clean
#    | install | uninstall | deb | fuzz | bench DATA=dir | study DATA=dir [OUT=dir] [RANKS=n]
#
# Libraries are found through pkg-config, and MPI also through mpicc. Where they come as modules, set
# PKG_CONFIG_PATH, or give one library's flags directly: make hdf5_CFLAGS=-I... hdf5_LIBS='-L... -lhdf5'

BUILD ?= build
PREFIX ?= /usr/local
CFLAGS ?= -O3 -g
PKG_CONFIG ?= pkg-config
MPICC ?= mpicc
PYTHON ?= /usr/bin/python3
JOBS ?= $(shell OMP_NUM_THREADS= nproc 2>/dev/null || echo 1)

.PHONY: all demo test test-full lint format bench study clean
.DELETE_ON_ERROR:
MAKEFLAGS += --no-print-directory

all: $(BUILD)/retag

include packaging/libraries.mk
include packaging/build.mk
include packaging/install.mk
include tests/tests.mk
include tests/fuzz/fuzz.mk

# Open MPI refuses root, and more ranks than cores, unless told otherwise.
MPI_ALLOW = OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1 \
	PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe

# Goals that install packages build in a second make, which looks for the libraries afresh.
demo:
	@packaging/packages.sh install build
	@$(MAKE) -j$(JOBS) all
	$(MPI_ALLOW) $(BUILD)/retag run jobs/demo.ini OUT=$(BUILD)/demo --ranks 2
	@echo "The first rows of $(BUILD)/demo/labels.h5:"
	@$(BUILD)/retag export $(BUILD)/demo/labels.h5 | sed -n 1,5p
	@echo "A call of $(BUILD)/demo/night-2.h5, and its flags:"
	@$(BUILD)/retag explain --call tue-100 $(BUILD)/demo/night-2.h5
	@echo "Now open the morning page, on two nights of calls: file://$(abspath $(BUILD))/demo/report.html"

study: $(BUILD)/retag
	$(if $(DATA),,$(error give the data folder that docs/study.md describes: make study DATA=dir))
	for job in jobs/study-*.ini; do \
		$(MPI_ALLOW) $< run $$job DATA='$(DATA)' OUT='$(or $(OUT),$(BUILD)/study)' --ranks $(or $(RANKS),$(JOBS)) || exit; \
	done

clean:
	rm -rf $(BUILD)
