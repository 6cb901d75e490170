# make fuzz [ONLY='rules formats.csv'] [SECONDS=60]. docs/limits.md describes the targets.

FUZZ = $(BUILD)/fuzz
FUZZ_PROGRAMS = formats jobs rasa rules text vectors
FUZZ_TARGETS = $(notdir $(wildcard tests/fuzz/seeds/*))
FUZZED = $(filter $(addprefix $(BUILD)/src/,base/% text/% config/% par/% values/% mask/% batch/% store/% parquet/% rules/% read/% workbench/rasa_import.o) \
	$(BUILD)/presets.o,$(OBJECTS))
SECONDS = 60

$(BUILD)/fuzzed.a: $(FUZZED)
	@rm -f $@ && $(AR) rcs $@ $^

$(FUZZ_PROGRAMS:%=$(BUILD)/bin/%): $(BUILD)/bin/%: $(BUILD)/tests/fuzz/%.o $(BUILD)/tests/fuzz/fuzz.o $(BUILD)/fuzzed.a
	@echo "LD $@"
	@mkdir -p $(@D)
	@$(CC) $(CHECKS) -fsanitize=fuzzer $(LDFLAGS) -Wl,--as-needed -o $@ $^ $(LIBRARY_LIBS)

-include $(wildcard $(BUILD)/tests/fuzz/*.d)

# A target is a folder of seeds, named PROGRAM or PROGRAM.VARIANT. The program learns its variant from a link.
.PHONY: fuzz
fuzz:
	@packaging/packages.sh install build fuzz
	@$(MAKE) -j$(JOBS) BUILD=$(FUZZ) CC=clang CFLAGS='-O1 -g1' CHECKS='$(SANITISERS) -fsanitize=fuzzer-no-link' \
		$(FUZZ_PROGRAMS:%=$(FUZZ)/bin/%)
	@failed=0; for target in $(or $(ONLY),$(FUZZ_TARGETS)); do \
		mkdir -p $(FUZZ)/learnt/$$target; \
		test -e $(FUZZ)/bin/$$target || ln -s $${target%%.*} $(FUZZ)/bin/$$target; \
		$(FUZZ)/bin/$$target -max_total_time=$(SECONDS) -max_len=2048 -timeout=25 -artifact_prefix=$(FUZZ)/$$target- \
			$(FUZZ)/learnt/$$target tests/fuzz/seeds/$$target > $(FUZZ)/$$target.log 2>&1 \
			&& echo "$$target: $$(tail -n 1 $(FUZZ)/$$target.log)" \
			|| { echo "$$target: FAILED; see $(FUZZ)/$$target.log"; failed=1; }; \
	done; exit $$failed
