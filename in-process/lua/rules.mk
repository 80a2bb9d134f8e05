# The LuaJIT module. LUA_MODULE is empty where it cannot be built: it needs LuaJIT's headers, x86-64
# and glibc 2.35. LUAJIT_INCLUDE names the folder of luajit.h.

LUAJIT_INCLUDE ?= $(patsubst %/,%,$(dir $(firstword $(wildcard \
	/usr/include/luajit-2.1/luajit.h /usr/local/include/luajit-2.1/luajit.h))))
LUA_CPPFLAGS := -iquote arch/$(HOST_ARCH) $(if $(LUAJIT_INCLUDE),-isystem $(LUAJIT_INCLUDE))
LUA_MODULE := $(if $(LUAJIT_INCLUDE),$(shell $(CC) $(ALL_CPPFLAGS) $(LUA_CPPFLAGS) -E \
	in-process/lua/requirements.h >/dev/null 2>&1 && echo $(BUILD)/misc.so))

LUA_SOURCES := $(wildcard in-process/lua/*.c) $(addprefix util/base/,build-id.c memory.c number.c text.c) \
	$(wildcard arch/$(HOST_ARCH)/isa*.c) \
	$(addprefix util/binary/unwind/,eh-frame.c expression.c rule.c unwind.c)
LUA_OBJECTS := $(LUA_SOURCES:%.c=$(BUILD)/pic/%.o)

all: $(or $(LUA_MODULE),$(BUILD)/lua-left-out)
$(BUILD)/lua-left-out:
	@echo "The Lua module is left out: it needs x86-64, glibc 2.35 and LuaJIT's headers."
	@mkdir -p $(@D) && touch $@

bench: $(LUA_MODULE)
print-flags: ALL_CPPFLAGS += $(LUA_CPPFLAGS)

$(BUILD)/pic/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  CC  $< (for Lua)"
	@$(CC) $(ALL_CPPFLAGS) $(LUA_CPPFLAGS) $(ALL_CFLAGS) -fPIC -fvisibility=hidden \
		-ffunction-sections -fdata-sections -MMD -MP -c -o $@ $<

# The compiler's dependency files do not see .incbin.
$(BUILD)/pic/in-process/lua/calibrate.o: in-process/lua/calibrate.lua

# The host supplies the Lua API. Lazy binding would run the dynamic linker in the signal handler,
# and the handler must outlive the VM that loaded it.
$(BUILD)/misc.so: $(LUA_OBJECTS) in-process/lua/rules.mk
	@echo "  LD  $@"
	@$(CC) $(ALL_CFLAGS) $(LDFLAGS) -shared -Wl,--gc-sections,-z,now,-z,nodelete -o $@ \
		$(LUA_OBJECTS)

-include $(LUA_OBJECTS:.o=.d)
