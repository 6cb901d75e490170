# Compiles src/ into $(BUILD)/retag. CHECKS adds flags, such as the sanitizers.

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wformat=2 -Wundef -Wvla -Wno-overlength-strings
# Contraction would round differently on each instruction set.
LANGUAGE = -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -ffp-contract=off -fno-math-errno -fno-trapping-math -Isrc
COMPILE = $(CC) $(LANGUAGE) $(LIBRARY_CFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(CHECKS) -MMD -MP

# Only these files are compiled for more than the plainest CPU; dispatch.c picks among them.
X86_SETS = avx2 avx_vnni avx512 avx512_vnni
ARM_SETS = neon
avx2_FLAGS = -mavx2 -mfma
avx_vnni_FLAGS = $(avx2_FLAGS) -mavxvnni
avx512_FLAGS = $(avx2_FLAGS) -mavx512f -mavx512bw -mavx512dq -mavx512vl
avx512_vnni_FLAGS = $(avx512_FLAGS) -mavx512vnni
neon_FLAGS = -march=armv8.2-a+dotprod

MACHINE := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
FOREIGN_SETS = $(if $(filter x86_64,$(MACHINE)),,$(X86_SETS)) $(if $(filter aarch64,$(MACHINE)),,$(ARM_SETS))
UNUSED_PARQUET = $(if $(arrow_LIBS),src/parquet/absent.c,$(filter-out %/absent.c,$(wildcard src/parquet/*.c)))
SOURCES = $(filter-out $(FOREIGN_SETS:%=src/kernel/%.c) $(UNUSED_PARQUET),$(sort $(wildcard src/*/*.c)))
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/presets.o $(BUILD)/page.o
PRESET_FILES = $(sort $(wildcard conf/presets/*.ini))
PAGE_STYLE = src/page/assets/page.css
PAGE_SCRIPTS = $(sort $(wildcard src/page/assets/*.js))
AS_C_STRING = sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/'

# The tests link the same objects under two more names, with Arrow and without.
$(BUILD)/retag $(BUILD)/retag-with-arrow $(BUILD)/retag-without-arrow: $(OBJECTS)
	@echo "LD $@"
	@$(CC) $(CFLAGS) $(CHECKS) $(LDFLAGS) -o $@ $(OBJECTS) $(LIBRARY_LIBS)

$(BUILD)/retag: $(BUILD)/arrow-prefix
$(BUILD)/arrow-prefix: libraries
	@mkdir -p $(@D)
	@echo '$(ARROW)' | cmp -s - $@ || echo '$(ARROW)' > $@

# Only this module sees Arrow's prefix, which may hold other copies of the headers that the rest uses.
$(BUILD)/src/parquet/%: LIBRARY_CFLAGS += $(patsubst -I%,-isystem %,$(arrow_CFLAGS))
$(BUILD)/lint/src/parquet/%: LIBRARY_CFLAGS += $(patsubst -I%,-isystem %,$(arrow_CFLAGS))

$(BUILD)/%.o: %.c packaging/build.mk | libraries
	@echo "CC $<"
	@mkdir -p $(@D)
	@$(COMPILE) $($(notdir $*)_FLAGS) -c $< -o $@

$(BUILD)/presets.o $(BUILD)/page.o: %.o: %.c | libraries
	@$(COMPILE) -c $< -o $@

# The presets are built into the program, so that it runs from anywhere.
$(BUILD)/presets.c: $(PRESET_FILES) conf/presets
	@mkdir -p $(@D)
	@{ echo '#include "config/settings.h"'; echo 'const Preset PRESETS[] = {'; \
	for file in $(PRESET_FILES); do \
		echo "{\"$$(basename $$file .ini)\","; $(AS_C_STRING) $$file; echo '},'; \
	done; echo '{NULL, NULL}};'; } > $@

# So are the style and the script of a report.
$(BUILD)/page.c: $(PAGE_STYLE) $(PAGE_SCRIPTS) src/page/assets
	@mkdir -p $(@D)
	@{ echo '#include "page/page.h"'; echo 'const char PAGE_STYLE[] ='; $(AS_C_STRING) $(PAGE_STYLE); \
	echo ', PAGE_SCRIPT[] ='; $(AS_C_STRING) $(PAGE_SCRIPTS); echo ';'; } > $@

-include $(OBJECTS:.o=.d)
