# These run many real programs, and would take scripts/test past five minutes.
.PHONY: test-gate test-languages

test-gate test-languages: test-%:
	scripts/test $(PYTEST_ARGUMENTS) tests/$*
