#pragma once

#include "base/integers.h"

/* Declares @name and name_end around a file's bytes. The Makefile must know of that file. */
#define EMBED_FILE(name, path)                                                               \
	extern const u8 name[], name##_end[];                                                \
	__asm__(".pushsection .rodata\n.balign 16\n" #name ":\n.incbin \"" path "\"\n" #name \
		"_end:\n.popsection")
