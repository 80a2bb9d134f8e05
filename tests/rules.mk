# These run many real programs, and would take scripts/test past five minutes.
.PHONY: test-gate test-languages test-runtimes

test-gate test-languages: test-%:
	scripts/test $(PYTEST_ARGUMENTS) tests/$*

# The tests that hold ours against perf 7.
.PHONY: test-newest

test-newest:
	[ -x build/newest/perf ] || scripts/newest-perf build/newest
	NEWEST_PERF=$(CURDIR)/build/newest/perf scripts/test $(PYTEST_ARGUMENTS) -k perf_7 \
		tests/report/test_latency.py tests/record/test_arguments.py

# The versions that Debian lacks.
RUNTIMES := $(CURDIR)/build/runtimes

test-runtimes:
	scripts/install-runtimes jdk21 jdk25 go
	TESTED_JDK=$(RUNTIMES)/jdk21 scripts/test $(PYTEST_ARGUMENTS) tests/languages/test_java.py
	TESTED_JDK=$(RUNTIMES)/jdk25 TESTED_GO=$(RUNTIMES)/go/bin/go \
		scripts/test $(PYTEST_ARGUMENTS) $(addprefix tests/languages/test_,java.py go.py views.py)
