# These run Go, Java and Node, and would take scripts/test past five minutes.
.PHONY: test-languages

test-languages:
	scripts/test $(PYTEST_ARGUMENTS) tests/languages
