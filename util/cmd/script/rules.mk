# The compiler's dependency files do not see .incbin.
$(BUILD)/util/cmd/script/interpreter.o: $(wildcard util/cmd/script/python/*.py)
