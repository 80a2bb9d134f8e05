/* Files built into the program. The Makefile must know of each. */
#pragma once

#include "base/integers.h"

/* Declares @name and name_end around a file's bytes. */
#define EMBED_FILE(name, path)                                           \
	EMBED_AS(u8, name, EMBEDDED_PART(path) EMBED_LABEL(name##_end)); \
	extern const u8 name##_end[] __attribute__((visibility("hidden")))
/* Declares @name as a string, of one EMBEDDED_PART() after another. */
#define EMBED_TEXT(name, parts) EMBED_AS(char, name, parts ".byte 0\n")
#define EMBEDDED_PART(path) ".incbin \"" path "\"\n"

#define EMBED_AS(type, name, contents)                                                          \
	__asm__(".pushsection .rodata\n.balign 16\n" EMBED_LABEL(name) contents ".popsection"); \
	extern const type name[] __attribute__((visibility("hidden")))
#define EMBED_LABEL(name) ".globl " #name "\n.hidden " #name "\n" #name ":\n"
