# make test-vm [CASES="name ..."] runs tests/vm/cases/ in an emulated machine.
.PHONY: test-vm
test-vm: $(PERF)
	@scripts/install-packages vm
	@CC='$(CC)' tests/vm/run $(PERF) $(BUILD)/vm $(CASES)
