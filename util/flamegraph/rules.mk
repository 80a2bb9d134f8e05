# The compiler's dependency files do not see .incbin.
$(BUILD)/util/flamegraph/html.o: $(wildcard util/flamegraph/page/*)
