#include "cmd/transfer/jitted-elf.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>

#include "base/file.h"
#include "binary/symbol/file-id.h"

enum {
	TEXT = 1,
	NOTE,
	SYMBOLS,
	NAMES, /* of the symbol and of the sections */
	NR_SECTIONS
};

struct builder {
	struct strbuf *image;
	struct strbuf names;
	Elf64_Shdr sections[NR_SECTIONS];
};

static u32 add_name(struct builder *builder, const char *name)
{
	u32 offset = (u32)builder->names.len;

	strbuf__add(&builder->names, name, strlen(name) + 1);
	return offset;
}

static void add_section(struct builder *builder, int index, Elf64_Shdr header, const void *bytes,
			size_t size)
{
	header.sh_offset = builder->image->len;
	header.sh_size = size;
	header.sh_addralign = sizeof(u32);
	builder->sections[index] = header;
	strbuf__add(builder->image, bytes, size);
	strbuf__fill(builder->image, '\0', -size % sizeof(u64));
}

static void add_note(struct builder *builder, const struct build_id *id)
{
	struct {
		Elf64_Nhdr header;
		char owner[sizeof(ELF_NOTE_GNU)];
		u8 id[BUILD_ID_MOST_BYTES];
	} note = { { sizeof(ELF_NOTE_GNU), BUILD_ID_MOST_BYTES, NT_GNU_BUILD_ID },
		   ELF_NOTE_GNU,
		   { 0 } };

	memcpy(note.id, id->bytes, sizeof(note.id));
	add_section(builder, NOTE,
		    (Elf64_Shdr){ .sh_name = add_name(builder, ".note.gnu.build-id"),
				  .sh_type = SHT_NOTE },
		    &note, sizeof(note));
}

static void add_symbol(struct builder *builder, const struct jit_load *load)
{
	const Elf64_Sym symbols[] = { { 0 },
				      { .st_name = add_name(builder, load->name),
					.st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
					.st_shndx = TEXT,
					.st_value = JITTED_CODE_OFFSET,
					.st_size = load->size } };

	add_section(builder, SYMBOLS,
		    (Elf64_Shdr){ .sh_name = add_name(builder, ".symtab"),
				  .sh_type = SHT_SYMTAB,
				  .sh_link = NAMES,
				  .sh_info = 1,
				  .sh_entsize = sizeof(Elf64_Sym) },
		    symbols, sizeof(symbols));
}

static void fill_headers(struct strbuf *image, u16 machine, u32 code_size)
{
	const struct {
		Elf64_Ehdr file;
		Elf64_Phdr segment;
	} headers = {
		.file = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
				       __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ELFDATA2MSB :
										ELFDATA2LSB,
				       EV_CURRENT },
			  .e_type = ET_DYN,
			  .e_machine = machine,
			  .e_version = EV_CURRENT,
			  .e_phoff = sizeof(Elf64_Ehdr),
			  .e_shoff = image->len - NR_SECTIONS * sizeof(Elf64_Shdr),
			  .e_ehsize = sizeof(Elf64_Ehdr),
			  .e_phentsize = sizeof(Elf64_Phdr),
			  .e_phnum = 1,
			  .e_shentsize = sizeof(Elf64_Shdr),
			  .e_shnum = NR_SECTIONS,
			  .e_shstrndx = NAMES },
		.segment = { .p_type = PT_LOAD,
			     .p_flags = PF_R | PF_X,
			     .p_filesz = JITTED_CODE_OFFSET + (u64)code_size,
			     .p_memsz = JITTED_CODE_OFFSET + (u64)code_size },
	};

	_Static_assert(sizeof(headers) <= JITTED_CODE_OFFSET, "the code follows the headers");
	memcpy(image->data, &headers, sizeof(headers));
}

static void build(struct strbuf *image, const struct jitdump *dump, const struct jit_load *load,
		  struct build_id *id)
{
	const u8 *code = dump->file.bytes + load->code_offset;
	struct builder builder = { .image = image };
	Elf64_Shdr names = { .sh_type = SHT_STRTAB };

	/* In the jitdump the code follows its name. */
	*id = file_id__of(load->name, (size_t)(code - (const u8 *)load->name) + load->size);
	id->size = BUILD_ID_MOST_BYTES;
	add_name(&builder, "");
	strbuf__fill(image, '\0', JITTED_CODE_OFFSET);
	add_section(&builder, TEXT,
		    (Elf64_Shdr){ .sh_name = add_name(&builder, ".text"),
				  .sh_type = SHT_PROGBITS,
				  .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
				  .sh_addr = JITTED_CODE_OFFSET },
		    code, load->size);
	add_note(&builder, id);
	add_symbol(&builder, load);
	names.sh_name = add_name(&builder, ".strtab");
	add_section(&builder, NAMES, names, builder.names.data, builder.names.len);
	strbuf__add(image, builder.sections, sizeof(builder.sections));
	fill_headers(image, dump->machine, load->size);
	strbuf__free(&builder.names);
}

struct error *jitted_elf__write(const char *path, const struct jitdump *dump,
				const struct jit_load *load, struct build_id *id)
{
	autoclose int fd = -1;
	STRBUF(image);
	int code;

	build(&image, dump, load, id);
	/* The folder is often /tmp, where another user may have put a link by this name. */
	unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	code = fd < 0 ? errno : write_all(fd, image.data, image.len);
	return code ? error__system(code, "cannot write %s", path) : NULL;
}
