# Leaves ./perf here and everything else under $(BUILD). packaging/rules.mk installs.
#   make SANITIZE=address,undefined BUILD=build/asan PERF=build/asan/perf

VERSION := 0.1.0
BUILD ?= build
PERF ?= perf
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wno-unused-parameter -Wshadow -Wstrict-prototypes -Wformat=2 \
	-Wno-format-nonliteral -Wvla $(if $(WERROR),-Werror)
# TSan warns of the fences around the kernel's ring buffers, whose other side it cannot see anyway.
SANITIZER_FLAGS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all) \
	$(if $(findstring thread,$(SANITIZE)),-Wno-tsan)
ALL_CPPFLAGS := -D_GNU_SOURCE -DPERF_VERSION='"$(VERSION)"' -iquote . -iquote util \
	-iquote $(BUILD) $(CPPFLAGS)
ALL_CFLAGS := -std=gnu11 -pthread -fno-omit-frame-pointer $(WARNINGS) $(SANITIZER_FLAGS) $(CFLAGS)
# Those joined by a comma are all static or all shared, since libdw.so loads the others itself.
LIBRARIES := dw,elf,zstd,lzma,z traceevent jansson deflate iberty slang
comma := ,
LIBS := -Wl,--as-needed $(addprefix -l,$(subst $(comma), ,$(LIBRARIES))) -lm -ldl
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $(filter %.o %.a,$^)

BUILTINS := $(sort $(wildcard builtin-*.c))
# Every arch/*/isa*.c is built, so that any recording opens. The rest of a folder is for its host.
HOST_CPU := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null)))
HOST_ARCH := $(if $(filter x86_64 i%86,$(HOST_CPU)),x86,$(if $(filter aarch64,$(HOST_CPU)),arm64,other))
LIBRARY_SOURCES := $(sort $(shell find util -name "*.c" ! -name "*.bpf.c") \
	$(wildcard arch/*.c arch/*/isa*.c arch/$(HOST_ARCH)/*.c))
LIBRARY := $(BUILD)/libperfutil.a
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test-*.c))
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

.PHONY: all clean test coverage unit-tests bench manual-tables check-syntax print-flags FORCE
.SECONDARY:
.DELETE_ON_ERROR:

all: $(PERF)

# Loading the libraries takes a third of the time of "perf stat true". SHARED_LIBS=1 does so anyway.
$(PERF) $(BUILD)/perf-shared: $(call objects,perf.c $(BUILTINS)) $(LIBRARY) $(BUILD)/link-flags
	@echo "  LD  $@"
	@$(if $(SHARED_LIBS),$(LINK) $(LIBS), \
		CC='$(CC)' scripts/link $(BUILD)/static-libraries '$(LIBRARIES)' $(LINK))

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/%.o: %.c $(BUILD)/flags | $(BUILD)/dependencies-found
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

# Rewrites the target only when its text changes, so that what depends on it is not rebuilt.
define update
	@mkdir -p $(@D)
	@printf '%s\n' $(1) | cmp -s - $@ || printf '%s\n' $(1) >$@
endef

$(BUILD)/flags: FORCE
	$(call update,'$(CC) $(subst ',,$(ALL_CPPFLAGS) $(ALL_CFLAGS))')

# Expanded here, before a target's own variables apply.
LINK_FLAGS := $(subst ',,$(LDFLAGS) $(SHARED_LIBS))
$(BUILD)/link-flags: FORCE
	$(call update,'$(LINK_FLAGS)')

# The command table: builtin-NAME.c defines command_NAME.
$(BUILD)/commands.inc: FORCE
	$(call update,$(patsubst builtin_%.c,'COMMAND(%)',$(subst -,_,$(BUILTINS))))
$(BUILD)/perf.o: $(BUILD)/commands.inc

$(BUILD)/dependencies-found: scripts/packages
	@CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' scripts/check-headers
	@mkdir -p $(@D) && touch $@

# perf as it is on a processor that it knows nothing of. These objects hide the library's.
$(BUILD)/perf-other: $(call objects,perf.c $(BUILTINS) arch/other/host.c arch/other/syscalls.c) $(LIBRARY)
	@$(LINK) $(LIBS)

unit-tests: $(UNIT_TESTS) $(BUILD)/perf-other
$(BUILD)/tests/unit/test-%: $(BUILD)/tests/unit/test-%.o $(LIBRARY)
	@$(LINK) $(LIBS) -lcmocka

test:
	scripts/test

coverage:
	scripts/coverage

$(BUILD)/bench/%: $(BUILD)/bench/%.o
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^

bench: $(PERF) $(patsubst %.c,$(BUILD)/%,$(wildcard bench/*.c))
	python3 bench/run.py --perf ./$(PERF) --build $(BUILD) $(CASES)

# The manual's last table is the one that the refusals come from.
manual-tables: $(PERF)
	sed -i '/^| Of | Kind | Lacking /,$$d' Documentation/compatibility.md
	./$(PERF) help --lacking >>Documentation/compatibility.md

# Quicker than a build, to try another compiler or other headers.
check-syntax: $(addprefix syntax-of/,perf.c $(BUILTINS) $(LIBRARY_SOURCES))
syntax-of/%: $(BUILD)/commands.inc
	@$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -fsyntax-only $*

print-flags: $(BUILD)/commands.inc
	@printf '%s\n' $(ALL_CPPFLAGS) -std=gnu11

clean:
	rm -rf $(BUILD) $(PERF)

-include $(wildcard */rules.mk */*/rules.mk */*/*/rules.mk)
-include $(patsubst %.c,$(BUILD)/%.d,$(LIBRARY_SOURCES)) \
	$(wildcard $(BUILD)/*.d $(BUILD)/bench/*.d $(BUILD)/arch/other/*.d $(BUILD)/tests/*/*.d)
