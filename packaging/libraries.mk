# Finds each library, unless NAME_CFLAGS and NAME_LIBS are given.

LIBRARIES = mpi hdf5 pcre2 openblas utf8proc zlib deflate zstd xxhash yajl yaml
mpi_MODULES = ompi-c
hdf5_MODULES = hdf5 hdf5-serial hdf5-openmpi
pcre2_MODULES = libpcre2-8
openblas_MODULES = openblas
utf8proc_MODULES = libutf8proc
zlib_MODULES = zlib
deflate_MODULES = libdeflate
zstd_MODULES = libzstd
xxhash_MODULES = libxxhash
yajl_MODULES = yajl
yaml_MODULES = yaml-0.1
cunit_MODULES = cunit
# Optional. ARROW names a prefix in which to look for it, apart from the others. The last one stands.
ARROW ?= $(shell cat $(BUILD)/arrow-prefix 2>/dev/null)
arrow_MODULES = parquet-glib
arrow_SEARCH = $(if $(ARROW),PKG_CONFIG_PATH='$(abspath $(patsubst ~/%,$(HOME)/%,$(ARROW)))/lib/pkgconfig':"$$PKG_CONFIG_PATH")

# The compiler wrapper on the PATH goes with the mpirun there, so it comes before pkg-config.
ifndef mpi_LIBS
mpi_CFLAGS := $(shell $(MPICC) --showme:compile 2>/dev/null)
mpi_LIBS := $(shell $(MPICC) --showme:link 2>/dev/null)
endif

# A library outside the system's folders is also found at run time.
comma := ,
with_rpath = $(1) $(patsubst -L%,-Wl$(comma)-rpath$(comma)%,$(filter-out -L/usr/lib% -L/lib%,$(filter -L%,$(1))))

# HDF5 often comes without a pkg-config file, so its wrapper on the PATH tells where it is. That one is
# taken if it goes with the MPI or with PKG_CONFIG_PATH, or if there is no other.
prefix_of = $(patsubst %/bin/,%,$(dir $(shell command -v $(1))))
HDF5_PREFIX := $(firstword $(filter-out /usr,$(call prefix_of,h5pcc) $(call prefix_of,h5cc)))
HDF5_WANTED = $(or $(filter $(HDF5_PREFIX),$(call prefix_of,$(MPICC))),$(findstring $(HDF5_PREFIX)/,$(PKG_CONFIG_PATH)), \
	$(shell $(PKG_CONFIG) --exists hdf5 2>/dev/null || echo yes))
ifndef hdf5_LIBS
ifneq ($(and $(HDF5_PREFIX),$(wildcard $(HDF5_PREFIX)/include/hdf5.h),$(HDF5_WANTED)),)
hdf5_CFLAGS := -I$(HDF5_PREFIX)/include
hdf5_LIBS := $(call with_rpath,-L$(HDF5_PREFIX)/lib -lhdf5)
endif
endif

define find_library
ifndef $(1)_LIBS
$(1)_MODULE := $$(firstword $$(foreach module,$$($(1)_MODULES),$$(shell $$($(1)_SEARCH) $(PKG_CONFIG) --exists $$(module) 2>/dev/null && echo $$(module))))
$(1)_CFLAGS := $$(if $$($(1)_MODULE),$$(shell $$($(1)_SEARCH) $(PKG_CONFIG) --cflags $$($(1)_MODULE)))
$(1)_LIBS := $$(if $$($(1)_MODULE),$$(call with_rpath,$$(shell $$($(1)_SEARCH) $(PKG_CONFIG) --libs $$($(1)_MODULE))))
endif
endef
$(foreach library,$(LIBRARIES) cunit arrow,$(eval $(call find_library,$(library))))

# The linker would hold the system's HDF5 against a libcurl in Arrow's prefix, which the loader does not give it.
ARROW_LINK = $(if $(arrow_LIBS),$(arrow_LIBS) -Wl$(comma)--allow-shlib-undefined)

MISSING = $(strip $(foreach library,$(LIBRARIES),$(if $($(library)_LIBS),,$(library))) $(if $(ARROW),$(if $(arrow_LIBS),,arrow)))
LIBRARY_CFLAGS = $(patsubst -I%,-isystem %,$(foreach library,$(LIBRARIES) cunit,$($(library)_CFLAGS)))
# A library's prefix may hold GNU libiconv, whose header then hides the C library's.
ICONV_FOUND = $(firstword $(wildcard $(patsubst %/include,%/lib/libiconv.so,$(filter %/include,$(LIBRARY_CFLAGS)))))
iconv_LIBS ?= $(if $(ICONV_FOUND),$(call with_rpath,-L$(dir $(ICONV_FOUND)) -liconv))
LIBRARY_LIBS = $(foreach library,$(LIBRARIES) iconv,$($(library)_LIBS)) $(ARROW_LINK) -lm -pthread

.PHONY: libraries
libraries:
ifneq ($(MISSING),)
	@echo "Cannot find these libraries: $(MISSING)" >&2
	@packaging/packages.sh advise build
	@exit 1
endif
