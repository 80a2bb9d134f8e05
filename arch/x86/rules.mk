# The compiler's dependency files do not see .incbin.
$(BUILD)/arch/x86/event-tables.o: $(wildcard arch/x86/events/*.txt)
