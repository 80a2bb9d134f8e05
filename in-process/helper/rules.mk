# The helper that record preloads into a command, and carries inside itself. It is for 64-bit x86 and
# arm64. It runs in other people's programs, so it is never sanitized or counted.
HELPERS := $(if $(filter x86_64 aarch64,$(HOST_CPU)),$(BUILD)/helper.so $(BUILD)/heap-helper.so)
HELPER_SOURCES := $(wildcard in-process/helper/*.c) util/capture/preloading.c \
	util/model/runtime/python/layout.c
HELPER_OBJECTS := $(HELPER_SOURCES:%.c=$(BUILD)/helper/%.o)
HEAP_HELPER_OBJECTS := $(patsubst %.c,$(BUILD)/helper/%.o,$(wildcard in-process/heap/*.c))
HELPER_CFLAGS := -std=gnu11 -pthread -O2 -fPIC -fvisibility=hidden -U_FORTIFY_SOURCE $(WARNINGS)

print-flags: ALL_CPPFLAGS += -iquote arch/$(HOST_ARCH)

$(BUILD)/helper/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  CC  $< (for the helper)"
	@$(CC) $(ALL_CPPFLAGS) -iquote arch/$(HOST_ARCH) $(HELPER_CFLAGS) -MMD -MP -c -o $@ $<

# Lazy binding would run the dynamic linker in a signal handler.
$(BUILD)/helper.so $(BUILD)/heap-helper.so: $(HELPER_OBJECTS) in-process/helper/rules.mk
	@echo "  LD  $@"
	@$(CC) $(HELPER_CFLAGS) -shared -Wl,--build-id,-z,now,-z,defs,--as-needed -o $@ \
		$(filter %.o,$^) -ldl -lm
$(BUILD)/heap-helper.so: $(HEAP_HELPER_OBJECTS)
# The compiler must not take these functions for the C library's.
$(HEAP_HELPER_OBJECTS): private HELPER_CFLAGS += -fno-builtin-malloc -fno-builtin-calloc -fno-plt

$(BUILD)/util/capture/helper.o: $(HELPERS)
$(BUILD)/util/capture/helper.o: private ALL_CPPFLAGS += $(if $(HELPERS),-DHELPER_FOLDER='"$(BUILD)"')

-include $(HELPER_OBJECTS:.o=.d) $(HEAP_HELPER_OBJECTS:.o=.d)
