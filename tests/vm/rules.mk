# make test-vm [CASES="name ..."] runs tests/vm/cases/ in an emulated machine of each kind.
ARM64_VM := $(BUILD)/vm/arm64
.PHONY: test-vm test-vm-amd64 test-vm-arm64 test-upstream-guest vm-packages

test-vm: test-vm-amd64 test-vm-arm64

vm-packages:
	@scripts/install-packages vm

test-vm-amd64: $(PERF) vm-packages
	@CC='$(CC)' tests/vm/run amd64 $(PERF) $(BUILD)/vm/amd64 $(CASES)

# perf 7's own tests of record, stat, report and sched. CASES are their names, without ".sh".
test-upstream-guest: $(PERF) build/newest/perf vm-packages
	@CC='$(CC)' NEWEST=$(CURDIR)/build/newest tests/vm/run upstream $(PERF) $(BUILD)/vm/amd64 $(CASES)

$(ARM64_VM)/cross/cc: tests/vm/cross-tools | vm-packages
	@tests/vm/cross-tools $(@D)

test-vm-arm64: $(PERF) $(ARM64_VM)/cross/cc
	@$(MAKE) -s CC=$(abspath $(ARM64_VM)/cross/cc) BUILD=$(ARM64_VM)/build \
		PERF=$(ARM64_VM)/build/perf $(ARM64_VM)/build/perf
	@scripts/install-runtimes go
	@tests/vm/run arm64 $(PERF) $(ARM64_VM) $(CASES)
