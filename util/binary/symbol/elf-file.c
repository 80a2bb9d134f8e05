#include "binary/symbol/elf-file.h"

#include <errno.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/file-id.h"

#define HOST_ELF_DATA (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ELFDATA2MSB : ELFDATA2LSB)

/* Before any thread starts, since libelf keeps it in a plain variable. */
static __attribute__((constructor)) void start_libelf(void)
{
	elf_version(EV_CURRENT);
}

const char *elf_file__section_name(const struct elf_file *file, const GElf_Shdr *header)
{
	size_t names = 0;

	elf_getshdrstrndx(file->elf, &names);
	return elf_strptr(file->elf, names, header->sh_name) ?: "";
}

static void look_for_build_id(struct elf_file *file, u64 offset, u64 size)
{
	if (!file->build_id.size && offset <= file->size && size <= file->size - offset)
		file->build_id = build_id__from_notes(
			file->bytes + offset, size, file->header.e_ident[EI_DATA] != HOST_ELF_DATA);
}

static void note_code(struct elf_file *file, const GElf_Shdr *header)
{
	const char *name = elf_file__section_name(file, header);

	file->has_code = true;
	if (!str_starts_with(name, ".plt") && !str_equal(name, ".iplt"))
		return;
	file->plt_start = file->plt_end ? MIN(file->plt_start, header->sh_addr) : header->sh_addr;
	file->plt_end = MAX(file->plt_end, header->sh_addr + header->sh_size);
}

static void survey_sections(struct elf_file *file)
{
	Elf_Scn *section = elf_nextscn(file->elf, NULL);
	GElf_Shdr header;

	file->has_code = !section;
	for (; section && gelf_getshdr(section, &header);
	     section = elf_nextscn(file->elf, section)) {
		if (header.sh_type == SHT_NOBITS)
			continue;
		if (header.sh_type == SHT_SYMTAB)
			file->symtab = section;
		else if (header.sh_type == SHT_DYNSYM)
			file->dynsym = section;
		else if (header.sh_type == SHT_NOTE)
			look_for_build_id(file, header.sh_offset, header.sh_size);
		else if (header.sh_flags & SHF_EXECINSTR)
			note_code(file, &header);
		else if (str_ends_with(elf_file__section_name(file, &header), "debug_info"))
			file->has_debug_info = true;
	}
}

static void survey_segments(struct elf_file *file)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
		if (segment.p_type == PT_NOTE)
			look_for_build_id(file, segment.p_offset, segment.p_filesz);
		else if (segment.p_type == PT_LOAD)
			vec_push(&file->segments,
				 { segment.p_offset, segment.p_filesz, segment.p_vaddr,
				   segment.p_memsz, (segment.p_flags & PF_X) != 0 });
	}
}

static struct elf_file *adopt(Elf *elf, void *image, const char *path)
{
	struct elf_file *file = xcalloc(1, sizeof(*file));

	file->elf = elf;
	file->image = image;
	file->path = xstrdup(path);
	file->bytes = elf_kind(elf) == ELF_K_ELF ? (u8 *)elf_rawfile(elf, &file->size) : NULL;
	if (!file->bytes || !gelf_getehdr(elf, &file->header)) {
		elf_file__close(file);
		errno = ENOEXEC;
		return NULL;
	}
	survey_sections(file);
	survey_segments(file);
	return file;
}

struct elf_file *elf_file__from_fd(int fd, const char *path)
{
	struct elf_file *file = adopt(elf_begin(fd, ELF_C_READ_MMAP, NULL), NULL, path);

	if (file) {
		fstat(fd, &file->status);
		elf_cntl(file->elf, ELF_C_FDREAD);
	}
	return file;
}

struct elf_file *elf_file__open(const char *path)
{
	autoclose int fd = file_open_regular(path, NULL);

	return fd < 0 ? NULL : elf_file__from_fd(fd, path);
}

struct elf_file *elf_file__from_memory(struct strbuf *image, const char *name)
{
	Elf *elf = elf_memory(image->data, image->len);

	return adopt(elf, strbuf__detach(image), name);
}

void elf_file__close(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	str_vec__free(&file->inflated);
	vec_free(&file->segments);
	free(file->image);
	free(file->path);
	free(file);
}

Elf_Scn *elf_file__section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	GElf_Shdr unused;

	header = header ? header : &unused;
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (gelf_getshdr(section, header) &&
		    str_equal(elf_file__section_name(file, header), name))
			return section;
	}
	return NULL;
}

Elf_Data *elf_file__section_bytes(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = elf_file__section(file, name, header);
	Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;

	return data && data->d_buf ? data : NULL;
}

bool elf_file__address_of(const struct elf_file *file, u64 file_offset, u64 *address)
{
	const struct elf_segment *last;

	if (file->header.e_type == ET_REL) {
		*address = file_offset;
		return true;
	}
	vec_for_each(segment, &file->segments) {
		if (file_offset - segment->file_offset < segment->file_size) {
			*address = segment->address + (file_offset - segment->file_offset);
			return true;
		}
	}
	/* .bss has no bytes in the file, and counts on from those of the last segment. */
	last = file->segments.len ? &vec_last(&file->segments) : NULL;
	if (!last || file_offset - last->file_offset >= last->memory_size)
		return false;
	*address = last->address + (file_offset - last->file_offset);
	return true;
}

bool elf_file__offset_of(const struct elf_file *file, u64 address, bool is_code, u64 *file_offset)
{
	vec_for_each(segment, &file->segments) {
		if ((segment->executable || !is_code) &&
		    address - segment->address < segment->file_size) {
			*file_offset = segment->file_offset + (address - segment->address);
			return true;
		}
	}
	return false;
}

void elf_image__add_sections(struct strbuf *image, Elf64_Ehdr header, Elf64_Shdr *sections,
			     const char *const *names, size_t count)
{
	Elf64_Shdr *strings = &sections[count - 1];

	*strings = (Elf64_Shdr){ .sh_type = SHT_STRTAB, .sh_offset = image->len };
	for (size_t i = 0; i < count; i++) {
		sections[i].sh_name = (u32)(image->len - strings->sh_offset);
		strbuf__add(image, names[i], strlen(names[i]) + 1);
	}
	strings->sh_size = image->len - strings->sh_offset;
	strbuf__fill(image, '\0', -image->len % sizeof(u64));
	header.e_shoff = image->len;
	header.e_shentsize = sizeof(*sections);
	header.e_shnum = (u16)count;
	header.e_shstrndx = (u16)(count - 1);
	strbuf__add(image, sections, count * sizeof(*sections));
	memcpy(image->data, &header, sizeof(header));
}

struct build_id elf_file__file_id(const struct elf_file *file)
{
	return file_id__of(file->bytes, file->size);
}

struct build_id elf_file__id(const struct elf_file *file)
{
	return file->build_id.size ? file->build_id : elf_file__file_id(file);
}

bool elf_file__has_id(const struct elf_file *file, const struct build_id *id)
{
	struct build_id actual = elf_file__id(file);

	if (file->build_id.size && id->size == FILE_ID_SIZE && !build_id__equal(&actual, id))
		actual = elf_file__file_id(file);
	return build_id__equal(&actual, id);
}

struct elf_file *elf_file__keep_if_id(struct elf_file *file, const struct build_id *id)
{
	if (!file || elf_file__has_id(file, id))
		return file;
	elf_file__close(file);
	return NULL;
}
