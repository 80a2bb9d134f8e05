/* rules.mk builds the module only if this file preprocesses. */
#include <features.h>
#include <luajit.h>

#include "luajit-vm.h"

#if LUAJIT_VERSION_NUM < 20100
#error "the module reads the structures of LuaJIT 2.1"
#endif
#if !__GLIBC_PREREQ(2, 35)
#error "the signal handler needs _dl_find_object"
#endif
