/* The code that probes go into: a program, a library, the kernel or a module. */
#pragma once

#include "arch/assembly.h"
#include "binary/symbol/dso-lookup.h"
#include "binary/symbol/dso-store.h"
#include "binary/symbol/dwarf-files.h"
#include "binary/symbol/elf-file.h"
#include "binary/unwind/frame-tables.h"
#include "capture/probe-access.h"

struct image_function {
	const char *name;    /* the linker's, without a version */
	const char *version; /* or NULL */
	const char *module;  /* or NULL */
	u64 address;	     /* 0 if the kernel hides it */
	u64 size;	     /* 0 if unknown */
	bool is_ifunc, is_old_version;
};

/* How the kernel's debug information is found. */
struct image_options {
	const char *vmlinux;   /* or NULL */
	bool may_be_offline;   /* the vmlinux need not be the running kernel's */
	bool needs_debug_info; /* so the kernel's is worth a download */
};

struct probe_image {
	enum probe_kind kind;
	const char *path;   /* of a program or library */
	const char *module; /* or NULL */
	const char *label;  /* for messages */
	VEC(struct image_function) functions;
	struct dso *dso;	  /* NULL if the functions are from /proc/kallsyms */
	u64 text_start, text_end; /* of the kernel */
	const char *text_symbol;  /* at @text_start */

	/* Private. */
	struct symbol_options symbol_options;
	struct dso_store store;
	struct dwarf_files debug_info;
	bool sought_debug_info, has_opened_tables;
	struct frame_tables tables;
	struct strbuf kallsyms;
	struct arena storage;
};

/* Each sets @image even when it fails. A name without a slash is also looked for in $PATH. */
struct error *probe_image__open_program(struct probe_image **image, const char *path) __must_check;
/* @module is NULL, the name of a loaded module, or the path of any. */
struct error *probe_image__open_kernel(struct probe_image **image, const char *module,
				       const struct image_options *options) __must_check;
void probe_image__free(struct probe_image *image);

/* Each is NULL for a processor that we know nothing of. */
const struct isa *probe_image__isa(const struct probe_image *image);
const struct probe_rules *probe_image__rules(const struct probe_image *image);
/* Fails for a file whose code the running kernel cannot probe. */
struct error *probe_image__check_host(const struct probe_image *image) __must_check;

/* Loaded on first need; NULL if there is none. */
Dwarf *probe_image__dwarf(struct probe_image *image);
/* The error for a request that cannot do without it. */
struct error *probe_image__no_dwarf(const struct probe_image *image, const char *need) ERROR_RESULT;
struct error *probe_image__no_such_function(struct probe_image *image,
					    const char *typed) ERROR_RESULT;
/* The unwind rule at an address, which lies in @row; or NULL. See eh_frame__find(). */
const struct unwind_rule *probe_image__rule(struct probe_image *image, u64 address,
					    struct eh_frame_row *row);
/* The function around an address, or NULL. */
const struct image_function *probe_image__function_at(const struct probe_image *image, u64 address);
/* Returns false unless the address is in code that the file holds. */
bool probe_image__file_offset(const struct probe_image *image, u64 address, u64 *offset);
/* The file's code from @start up to @end, or none if it does not hold all of that. */
struct code_bytes probe_image__code(const struct probe_image *image, u64 start, u64 end);

/* Private to the files that open images. */
struct probe_image *probe_image__new(enum probe_kind kind);
void probe_image__add_functions(struct probe_image *image, const struct elf_file *file);
