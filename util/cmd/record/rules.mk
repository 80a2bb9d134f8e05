# The BPF program that reads Python's frames. Without clang it is left out.
BPF_CC ?= clang
BPF_FLAGS := -target bpf -ffreestanding -iquote util \
	$(addprefix -idirafter ,$(wildcard /usr/include/*-linux-gnu))
PYTHON_BPF := $(shell echo | $(BPF_CC) -target bpf -E - >/dev/null 2>&1 && echo $(BUILD)/python.bpf.o)

all: $(if $(PYTHON_BPF),,$(BUILD)/bpf-left-out)
$(BUILD)/bpf-left-out:
	@echo "Python's frames through BPF are left out: they need clang."
	@mkdir -p $(@D) && touch $@

print-bpf-flags:
	@printf '%s\n' $(BPF_FLAGS)

# Its types come with -g. Linux 5.8 does not take the instructions that a newer clang would choose.
$(BUILD)/python.bpf.o: util/model/runtime/python/walker.bpf.c | $(BUILD)/dependencies-found
	@echo "  CC  $<"
	@$(BPF_CC) $(BPF_FLAGS) -mcpu=v2 -O2 -g -fdebug-prefix-map='$(CURDIR)'=. -Wall \
		$(if $(WERROR),-Werror) -MMD -MP -c -o $@ $<

$(BUILD)/bpf-choice: FORCE
	$(call update,'$(PYTHON_BPF)')
$(BUILD)/util/cmd/record/python-bpf.o: $(PYTHON_BPF) $(BUILD)/bpf-choice
$(BUILD)/util/cmd/record/python-bpf.o: private ALL_CPPFLAGS += \
	$(if $(PYTHON_BPF),-DPYTHON_BPF_FILE='"$(PYTHON_BPF)"')
