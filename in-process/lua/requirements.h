/* rules.mk builds the module only if this file preprocesses. */
#include <features.h>
#include <luajit.h>

#if !defined(__x86_64__) || !defined(__LP64__) || LUAJIT_VERSION_NUM < 20100
#error "the module reads the structures of LuaJIT 2.1 for x86-64"
#endif
#if !__GLIBC_PREREQ(2, 35)
#error "the signal handler needs _dl_find_object"
#endif
