# The compiler's dependency files do not see .incbin.
$(BUILD)/util/output/flamegraph/html.o: $(wildcard util/output/flamegraph/page/*)
