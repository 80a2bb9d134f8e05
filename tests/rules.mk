# These run many real programs, and would take scripts/test past five minutes.
.PHONY: test-gate test-languages test-runtimes

test-gate test-languages: test-%:
	scripts/test $(PYTEST_ARGUMENTS) tests/$*

# The versions that Debian lacks.
RUNTIMES := $(CURDIR)/build/runtimes

test-runtimes:
	scripts/install-runtimes jdk21 jdk25 go
	TESTED_JDK=$(RUNTIMES)/jdk21 scripts/test $(PYTEST_ARGUMENTS) tests/languages/test_java.py
	TESTED_JDK=$(RUNTIMES)/jdk25 TESTED_GO=$(RUNTIMES)/go/bin/go \
		scripts/test $(PYTEST_ARGUMENTS) $(addprefix tests/languages/test_,java.py go.py views.py)
