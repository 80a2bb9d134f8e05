#include "cmd/transfer/jitted-elf.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>

#include "base/strbuf.h"
#include "binary/symbol/file-id.h"

enum {
	TEXT = 1,
	NOTE,
	SYMBOLS,
	NAMES, /* of the symbol and of the sections */
};

struct build_id_note {
	Elf64_Nhdr header;
	char owner[sizeof(ELF_NOTE_GNU)];
	u8 id[BUILD_ID_MOST_BYTES];
};

struct section {
	const char *name;
	const void *bytes; /* NULL for the names */
	Elf64_Shdr header;
};

/* The symbol's name leads the names, and their own section is the last. libelf lays them out. */
static bool write_sections(Elf *elf, struct section *sections, const char *symbol)
{
	STRBUF(names);

	strbuf__addf(&names, "%c%s%c", 0, symbol, 0);
	for (struct section *section = sections + TEXT; section <= sections + NAMES; section++) {
		Elf_Scn *added = elf_newscn(elf);
		Elf_Data *data = elf_newdata(added);

		section->header.sh_name = (u32)names.len;
		strbuf__add(&names, section->name, strlen(section->name) + 1);
		if (!data || !gelf_update_shdr(added, &section->header))
			return false;
		data->d_buf = (void *)section->bytes ?: names.data;
		data->d_size = section->bytes ? section->header.sh_size : names.len;
		data->d_align = MAX(section->header.sh_addralign, 1);
	}
	return elf_update(elf, ELF_C_WRITE) >= 0;
}

static bool write_elf(Elf *elf, const struct jitdump *dump, const struct jit_load *load,
		      const struct build_id *id)
{
	struct build_id_note note = { { sizeof(note.owner), sizeof(note.id), NT_GNU_BUILD_ID },
				      .owner = ELF_NOTE_GNU };
	const Elf64_Sym symbols[] = { { 0 },
				      { .st_name = 1,
					.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
					.st_shndx = TEXT,
					.st_value = JITTED_CODE_OFFSET,
					.st_size = load->size } };
	struct section sections[] = {
		[TEXT] = { ".text",
			   dump->file.bytes + load->code_offset,
			   { .sh_type = SHT_PROGBITS,
			     .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
			     .sh_addr = JITTED_CODE_OFFSET,
			     .sh_addralign = JITTED_CODE_OFFSET,
			     .sh_size = load->size } },
		[NOTE] = { ".note.gnu.build-id",
			   &note,
			   { .sh_type = SHT_NOTE, .sh_size = sizeof(note), .sh_addralign = 4 } },
		[SYMBOLS] = { ".symtab",
			      symbols,
			      { .sh_type = SHT_SYMTAB,
				.sh_size = sizeof(symbols),
				.sh_addralign = 8,
				.sh_link = NAMES,
				.sh_info = 1 } },
		[NAMES] = { ".strtab", NULL, { .sh_type = SHT_STRTAB } },
	};
	Elf64_Ehdr *header = elf64_newehdr(elf);
	Elf64_Phdr *segment = elf64_newphdr(elf, 1);

	if (!header || !segment)
		return false;
	memcpy(note.id, id->bytes, sizeof(note.id));
	*header = (Elf64_Ehdr){ .e_type = ET_DYN,
				.e_machine = dump->machine,
				.e_version = EV_CURRENT,
				.e_phnum = 1,
				.e_phentsize = sizeof(*segment),
				.e_shstrndx = NAMES };
	*segment = (Elf64_Phdr){ .p_type = PT_LOAD,
				 .p_flags = PF_R | PF_X,
				 .p_filesz = JITTED_CODE_OFFSET + (u64)load->size,
				 .p_memsz = JITTED_CODE_OFFSET + (u64)load->size };
	return write_sections(elf, sections, load->name);
}

struct error *jitted_elf__write(const char *path, const struct jitdump *dump,
				const struct jit_load *load, struct build_id *id)
{
	const u8 *code_end = dump->file.bytes + load->code_offset + load->size;
	autoclose int fd = -1;
	Elf *elf;
	int code;

	/* In the jitdump the code follows its name. */
	*id = file_id__of(load->name, (size_t)(code_end - (const u8 *)load->name));
	id->size = BUILD_ID_MOST_BYTES;
	/* The folder is often /tmp, where another user may have put a link by this name. */
	unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	elf_version(EV_CURRENT);
	elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_WRITE, NULL);
	code = elf && write_elf(elf, dump, load, id) ? 0 : errno ?: EINVAL;
	elf_end(elf);
	return code ? error__system(code, "cannot write %s", path) : NULL;
}
