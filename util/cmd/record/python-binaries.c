#include "cmd/record/python-binaries.h"

#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/elf-symbols.h"
#include "binary/symbol/languages.h"
#include "cmd/record/mapped-files.h"

struct file_symbols {
	struct python_symbols symbols;
	const struct elf_file *file;
};

bool path_may_be_python(const char *path)
{
	return strstr(path, "python") &&
	       language__of_binary(path_basename(path)) == LANGUAGE_PYTHON;
}

static u64 find_symbol(struct python_symbols *symbols, const char *wanted)
{
	const struct elf_file *file = container_of(symbols, struct file_symbols, symbols)->file;
	struct elf_symbol_section section;
	const char *name;
	GElf_Sym symbol;

	if (!elf_symbol_section__open(&section, file, file->dynsym ?: file->symtab))
		return 0;
	for (size_t i = 0; (name = elf_symbol_section__get(&section, i, &symbol)); i++) {
		if (symbol.st_shndx != SHN_UNDEF && str_equal(name, wanted))
			return symbol.st_value;
	}
	return 0;
}

static const void *bytes_at(struct python_symbols *symbols, u64 address, size_t size)
{
	const struct elf_file *file = container_of(symbols, struct file_symbols, symbols)->file;
	u64 offset;

	if (!elf_file__offset_of(file, address, false, &offset) || offset > file->size ||
	    file->size - offset < size)
		return NULL;
	return file->bytes + offset;
}

/* A mapping begins at a page, which may be before its segment. */
static bool link_address_of(const struct elf_file *file, const struct mmap_record *mmap,
			    u64 *address)
{
	vec_for_each(segment, &file->segments) {
		if (segment->executable &&
		    segment->file_offset < mmap->file_offset + mmap->length &&
		    mmap->file_offset < segment->file_offset + segment->file_size) {
			*address = segment->address - segment->file_offset + mmap->file_offset;
			return true;
		}
	}
	return false;
}

static struct python_binary read_binary(const struct elf_file *file, const struct mmap_record *mmap)
{
	struct file_symbols symbols = { { find_symbol, bytes_at }, file };
	struct python_binary binary;
	u64 start = 0;

	binary.verdict = python_process__describe(&binary.process, &symbols.symbols);
	if (binary.verdict == PYTHON_KNOWN &&
	    (file->header.e_ident[EI_CLASS] != ELFCLASS64 || !link_address_of(file, mmap, &start)))
		binary.verdict = PYTHON_OF_UNKNOWN_BUILD;
	binary.process.runtime -= start;
	binary.process.code_type -= start;
	return binary;
}

static struct error *explain(const struct python_binary *binary, const char *path)
{
	unsigned int minor = binary->process.layout.minor_version;

	if (binary->verdict == PYTHON_OF_UNKNOWN_BUILD)
		return error__new("%s is not an ordinary 64-bit build", path);
	if (binary->verdict != PYTHON_OF_UNKNOWN_VERSION)
		return NULL;
	return error__new("%s is %s, and only 3.%d to 3.%d are known", path,
			  minor > NEWEST_PYTHON ? "too new" : "too old", OLDEST_PYTHON,
			  NEWEST_PYTHON);
}

bool python_binaries__find(struct python_binaries *binaries, const struct mmap_record *mmap,
			   struct python_process *process, struct error **refusal)
{
	const u64 numbers[] = { mmap->file_offset, mmap->major, mmap->minor, mmap->inode };
	const struct python_binary *binary;
	STRBUF(key);
	u32 id;

	strbuf__add(&key, numbers, sizeof(numbers));
	strbuf__add(&key, mmap->build_id.bytes, mmap->build_id.size);
	strbuf__add_str(&key, mmap->path);
	id = intern__find(&binaries->keys, key.data, key.len);
	if (id == NO_ID) {
		struct stat status;
		autoclose int fd = open_mapped_file(mmap, &status);
		autoelf struct elf_file *file = fd < 0 ? NULL : elf_file__from_fd(fd, mmap->path);

		/* The process and its file may both be gone already. */
		if (!file)
			return false;
		id = intern__add(&binaries->keys, key.data, key.len);
		vec_extend_to(&binaries->all, id + 1UL, 0);
		binaries->all.items[id] = read_binary(file, mmap);
		*refusal = explain(&binaries->all.items[id], mmap->path);
	}
	binary = &binaries->all.items[id];
	*process = binary->process;
	process->runtime += mmap->start;
	process->code_type += mmap->start;
	return binary->verdict == PYTHON_KNOWN;
}

void python_binaries__free(struct python_binaries *binaries)
{
	intern__free(&binaries->keys);
	vec_free(&binaries->all);
}
