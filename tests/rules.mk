# These run many real programs, and would take scripts/test past five minutes.
.PHONY: test-gate test-page test-languages test-waits test-heap test-agent test-runtimes

test-gate test-page test-languages test-waits test-heap test-agent: test-%:
	scripts/test $(PYTEST_ARGUMENTS) tests/$*

test-agent: otlp-decoder
.PHONY: otlp-decoder
otlp-decoder:
	scripts/install-runtimes otlp

test-page: export TEST_PACKAGES := page

# The tests that hold ours against perf 7.
.PHONY: test-newest test-upstream

build/newest/perf:
	scripts/newest-perf build/newest

test-upstream: $(PERF) build/newest/perf
	scripts/test-upstream build/newest $(UPSTREAM_TESTS)

test-newest: build/newest/perf
	NEWEST_PERF=$(CURDIR)/build/newest/perf scripts/test $(PYTEST_ARGUMENTS) -k perf_7 \
		tests/report/test_latency.py tests/record/test_arguments.py tests/heap/test_amounts.py
	NEWEST_PERF=$(CURDIR)/build/newest/perf scripts/test $(PYTEST_ARGUMENTS) tests/newest
	NEWEST_PERF=$(CURDIR)/build/newest/perf scripts/test $(PYTEST_ARGUMENTS) --against-newest \
		$$(grep -v '^#' tests/newest/also-against-perf-7.txt)

# The versions that Debian lacks, with the tests that depend most on the version.
RUNTIMES := $(CURDIR)/build/runtimes
TEST_VERSION = scripts/test $(PYTEST_ARGUMENTS) -k '(split or lines or jni or attached or systemstack \
	or callback or dwarf_says or stripped) and not (pie or arm64)'

test-runtimes:
	scripts/install-runtimes
	TESTED_PYTHONS="$$(echo $(RUNTIMES)/python3.*/bin/python3)" \
		scripts/test $(PYTEST_ARGUMENTS) tests/cpython tests/languages/test_python.py
	TESTED_JDK=$(RUNTIMES)/jdk21 $(TEST_VERSION) tests/languages/test_java.py
	TESTED_JDK=$(RUNTIMES)/jdk25 TESTED_GO=$(RUNTIMES)/go/bin/go $(TEST_VERSION) \
		tests/languages/test_java.py tests/languages/test_go.py
