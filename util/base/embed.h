#pragma once

#include "base/integers.h"

/* Declares @name and name_end around a file's bytes. The Makefile must know of that file. */
#define EMBED_FILE(name, path)                                                         \
	__asm__(".pushsection .rodata\n.balign 16\n" EMBED_LABEL(                      \
		name) ".incbin \"" path "\"\n" EMBED_LABEL(name##_end) ".popsection"); \
	extern const u8 name[] __attribute__((visibility("hidden"))),                  \
		name##_end[] __attribute__((visibility("hidden")))
#define EMBED_LABEL(name) ".globl " #name "\n.hidden " #name "\n" #name ":\n"
