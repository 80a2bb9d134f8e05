#include "in-process/lua/object-symbols.h"

#include <sys/auxv.h>

#include "base/memory.h"
#include "in-process/lua/signal-safe.h"

#define DEBUG_FILES "/usr/lib/debug/.build-id/"

/* An open file, or the vdso, which lies whole in memory. */
struct elf_bytes {
	int fd;
	const struct peek *peek;
	u64 address;
};

static bool image__read(const struct elf_bytes *image, u64 offset, void *to, size_t size)
{
	if (image->address)
		return peek__copy(image->peek, image->address + offset, to, size) == size;
	return pread(image->fd, to, size, (off_t)offset) == (ssize_t)size;
}

static bool image__section_header(const struct elf_bytes *image, const Elf64_Ehdr *header,
				  u64 index, Elf64_Shdr *section)
{
	return index < header->e_shnum &&
	       image__read(image, header->e_shoff + index * sizeof(*section), section,
			   sizeof(*section));
}

/* A NUL follows the copy. */
static void *image__copy_section(const struct elf_bytes *image, const Elf64_Shdr *section,
				 struct reserve *reserve)
{
	void *copy = reserve__take(reserve, MAX(section->sh_size, section->sh_size + 1));

	return copy && image__read(image, section->sh_offset, copy, section->sh_size) ? copy : NULL;
}

static void sift_down(Elf64_Sym *heap, size_t count, size_t parent, Elf64_Sym sinking)
{
	for (size_t child; (child = 2 * parent + 1) < count; parent = child) {
		child += child + 1 < count && heap[child + 1].st_value > heap[child].st_value;
		if (heap[child].st_value <= sinking.st_value)
			break;
		heap[parent] = heap[child];
	}
	heap[parent] = sinking;
}

/* A heap sort, because qsort allocates. */
static void sort_by_address(Elf64_Sym *symbols, size_t count)
{
	for (size_t i = count / 2; i--;)
		sift_down(symbols, count, i, symbols[i]);
	while (count-- > 1) {
		Elf64_Sym displaced = symbols[count];

		symbols[count] = symbols[0];
		sift_down(symbols, count, 0, displaced);
	}
}

/* A symbol without a size would lend its name to the unnamed code after it. */
static size_t keep_functions(Elf64_Sym *symbols, size_t count, char *names, size_t names_size)
{
	size_t kept = 0;

	/* Some names end in a version, as in "memcpy@@GLIBC_2.14". */
	for (char *at = names; (at = memchr(at, '@', (size_t)(names + names_size - at)));)
		*at = '\0';
	for (size_t i = 0; i < count; i++) {
		if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && symbols[i].st_size &&
		    symbols[i].st_shndx != SHN_UNDEF && symbols[i].st_name < names_size)
			symbols[kept++] = symbols[i];
	}
	return kept;
}

static bool load_table(struct object *object, const struct elf_bytes *image, u32 type,
		       struct reserve *reserve)
{
	Elf64_Shdr table = { 0 }, strings;
	Elf64_Sym *symbols;
	Elf64_Ehdr header;
	size_t count;
	char *names;

	if (!image__read(image, 0, &header, sizeof(header)))
		return false;
	for (u64 i = 0; table.sh_type != type; i++) {
		if (!image__section_header(image, &header, i, &table))
			return false;
	}
	if (!image__section_header(image, &header, table.sh_link, &strings))
		return false;
	symbols = image__copy_section(image, &table, reserve);
	names = image__copy_section(image, &strings, reserve);
	if (!symbols || !names)
		return false;
	count = keep_functions(symbols, table.sh_size / sizeof(*symbols), names, strings.sh_size);
	sort_by_address(symbols, count);
	object->symbols = (struct object_symbols){ symbols, count, names };
	return count > 0;
}

static bool load_debug_file(struct object *object, struct reserve *reserve)
{
	char path[sizeof(DEBUG_FILES "/.debug") + 2 * sizeof(object->build_id.bytes)];
	char *end = stpcpy(path, DEBUG_FILES);
	autoclose int fd = -1;

	for (size_t i = 0; i < object->build_id.size; i++) {
		end = put_number(end, object->build_id.bytes[i], 16, 2);
		if (i == 0)
			*end++ = '/';
	}
	stpcpy(end, ".debug");
	fd = open_regular_file(path);
	return load_table(object, &(struct elf_bytes){ .fd = fd }, SHT_SYMTAB, reserve);
}

/* Returns -1 unless the file begins as the object in memory does. */
static int open_if_same(struct object *object, const char *path)
{
	autoclose int fd = open_regular_file(path);
	char link[sizeof("/proc/self/fd/") + LONGEST_NUMBER];
	u8 piece[256];
	ssize_t length;

	for (off_t offset = 0; offset < OBJECT_HEAD_SIZE; offset += sizeof(piece)) {
		length = pread(fd, piece, sizeof(piece), offset);
		if (length < 0 || memcmp(piece, object->head.bytes + offset, (size_t)length) != 0)
			return -1;
	}
	*put_number(stpcpy(link, "/proc/self/fd/"), (u64)fd, 10, 1) = '\0';
	length = readlink(link, object->path, sizeof(object->path) - 1);
	if (length > 0)
		object->path[length] = '\0';
	return steal_fd(&fd);
}

static int open_own_file(struct object *object)
{
	const char *started_as = pointer_to(getauxval(AT_EXECFN));
	int fd;

	if (*object->path)
		return open_if_same(object, object->path);
	/* The dynamic linker has no name for the program. */
	memcpy(object->path, started_as, strnlen(started_as, sizeof(object->path) - 1));
	fd = open_if_same(object, "/proc/self/exe");
	return fd >= 0 ? fd : open_if_same(object, object->path);
}

void object__load_symbols(struct object *object, const struct peek *peek, struct reserve *reserve)
{
	u64 start = object->bias + object->link_start;
	bool is_vdso = start == getauxval(AT_SYSINFO_EHDR);
	autoclose int fd = is_vdso ? -1 : open_own_file(object);
	struct elf_bytes image = { fd, peek, is_vdso ? start : 0 };

	if (is_vdso)
		stpcpy(object->path, "[vdso]");
	if (!load_table(object, &image, SHT_SYMTAB, reserve) && !load_debug_file(object, reserve))
		load_table(object, &image, SHT_DYNSYM, reserve);
}

/* Of several names for one function, the one that a programmer would call. */
static bool is_better_alias(const char *names, const Elf64_Sym *a, const Elf64_Sym *b)
{
	const char *first = names + a->st_name, *second = names + b->st_name;
	int order = COMPARE(strspn(first, "_"), strspn(second, "_"));

	if (!order)
		order = COMPARE(ELF64_ST_BIND(a->st_info) == STB_LOCAL,
				ELF64_ST_BIND(b->st_info) == STB_LOCAL);
	return (order ? order : strcmp(first, second)) < 0;
}

struct object_symbol object__find_symbol(const struct object *object, u64 address)
{
	const struct object_symbols *symbols = &object->symbols;
	const Elf64_Sym *best;
	size_t after = 0;

	address -= object->bias;
	for (size_t count = symbols->count; count; count /= 2) {
		if (symbols->sorted[after + count / 2].st_value <= address)
			after += count-- / 2 + 1;
	}
	if (!after)
		return (struct object_symbol){ object->bias + object->link_start, NULL };
	best = &symbols->sorted[--after];
	while (after-- && symbols->sorted[after].st_value == best->st_value) {
		if (is_better_alias(symbols->names, &symbols->sorted[after], best))
			best = &symbols->sorted[after];
	}
	if (address - best->st_value >= best->st_size)
		return (struct object_symbol){ object->bias + best->st_value + best->st_size,
					       NULL };
	return (struct object_symbol){ object->bias + best->st_value,
				       symbols->names + best->st_name };
}
