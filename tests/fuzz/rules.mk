# make fuzz [FUZZ_TARGETS="recording text"] [FUZZ_SECONDS=600]
# Runs each libFuzzer target in turn. Corpora and findings stay in $(BUILD)/fuzz.

FUZZ_TARGETS ?= $(patsubst tests/fuzz/fuzz-%.c,%,$(wildcard tests/fuzz/fuzz-*.c))
FUZZ_SECONDS ?= 600
FUZZ_BUILD := $(BUILD)/fuzz

.PHONY: fuzz fuzz-build

fuzz-build:
	@$(MAKE) --no-print-directory CC=clang BUILD=$(FUZZ_BUILD) CFLAGS='-O1 -gline-tables-only' \
		SANITIZE=address,undefined,fuzzer-no-link $(FUZZ_TARGETS:%=$(FUZZ_BUILD)/fuzz-%)
	@PYTHONPATH=tests python3 -B tests/fuzz/seeds.py $(FUZZ_BUILD)

fuzz: fuzz-build
	@set -e; cd $(FUZZ_BUILD); mkdir -p empty; for target in $(FUZZ_TARGETS); do \
		HOME=$$PWD/empty ./fuzz-$$target -max_total_time=$(FUZZ_SECONDS) -max_len=16384 \
			-timeout=20 -close_fd_mask=3 -print_final_stats=1 \
			-artifact_prefix=$$target- corpus-$$target; \
	done

$(BUILD)/tests/fuzz/fuzz-recording.o $(BUILD)/tests/fuzz/fuzz-sysprof.o: $(BUILD)/commands.inc
$(BUILD)/fuzz-recording $(BUILD)/fuzz-sysprof: $(call objects,$(BUILTINS))
$(BUILD)/fuzz-text: FUZZ_LDFLAGS := -Wl,--wrap=mount
$(BUILD)/fuzz-%: $(BUILD)/tests/fuzz/fuzz-%.o $(LIBRARY)
	@$(CC) $(ALL_CFLAGS) -fsanitize=fuzzer $(LDFLAGS) $(FUZZ_LDFLAGS) -o $@ $(filter %.o,$^) \
		$(LIBRARY) $(LIBS)
