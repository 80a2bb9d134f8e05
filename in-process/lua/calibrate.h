/* Learns where this build of LuaJIT keeps things, and proves vm.h's offsets on known objects. */
#pragma once

#include <lua.h>

#include "in-process/lua/objects.h"
#include "in-process/lua/vm.h"

/*
 * Each returns NULL, or names what is not as expected. The first works on a VM of its own, so the
 * program's hooks, traces and globals neither affect it nor notice it.
 */
const char *calibrate(struct vm_layout *layout, struct objects *objects);
/* Sets vm->global. It is called from a C function that runs in @L. */
const char *attach_to_vm(struct vm *vm, lua_State *L);
