/* Statically defined tracepoints: the places that a binary marks in its section .note.stapsdt. */
#pragma once

#include "base/error.h"
#include "binary/symbol/elf-file.h"

#define SDT_GROUP_PREFIX "sdt_"

/* Its texts point into the file. The two names are identifiers. */
struct sdt_note {
	const char *provider, *name;
	const char *arguments; /* such as "-4@%eax 8@[sp, 16]" */
	u64 address;
	u64 semaphore; /* of a count that makes the program compute the arguments; or 0 */
};

typedef VEC(struct sdt_note) sdt_notes;

/* Appends them in the file's order, at link-time addresses. Damaged ones are left out. */
void sdt_notes__read(sdt_notes *notes, const struct elf_file *file);

struct sdt_binary {
	struct elf_file *file;
	sdt_notes notes;
};

typedef VEC(struct sdt_binary) sdt_binaries;

/* Takes the file, and keeps it if it has any. */
void sdt_binaries__add(sdt_binaries *binaries, struct elf_file *file);
/* Those of the build-id cache that are still where they were, unchanged. */
struct error *sdt_binaries__add_cached(sdt_binaries *binaries) __must_check;
void sdt_binaries__free(sdt_binaries *binaries);
/* Appends "sdt_PROVIDER:NAME" once for each name, in the file's order. */
void sdt_binary__list_events(const struct sdt_binary *binary, str_vec *events);
