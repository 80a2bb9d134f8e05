#include "binary/symbol/sdt-notes.h"

#include <ctype.h>

#include "base/cursor.h"
#include "base/intern.h"
#include "binary/symbol/buildid-cache.h"

#define NOTE_OWNER "stapsdt"
#define NOTE_TYPE 3

/* The names go into commands for the kernel. */
static bool is_identifier(const char *name)
{
	const char *end = name;

	while (isalnum((u8)*end) || *end == '_')
		end++;
	return end != name && !*end;
}

static u64 read_address(struct cursor *body, const struct elf_file *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS64 ? cursor__u64(body) : cursor__u32(body);
}

/* A note says where .stapsdt.base was linked, which shows how far a later tool has moved it all. */
static void add_note(sdt_notes *notes, const struct elf_file *file, struct cursor body,
		     u64 present_base)
{
	struct sdt_note note = { .address = read_address(&body, file) };
	u64 base = read_address(&body, file);
	u64 shift = base && present_base ? present_base - base : 0;

	note.semaphore = read_address(&body, file);
	note.provider = cursor__cstring(&body);
	note.name = cursor__cstring(&body);
	note.arguments = cursor__left(&body) ? cursor__cstring(&body) : "";
	/* The linker leaves 0 in a note whose code it has dropped. */
	if (body.failed || !note.address || !is_identifier(note.provider) ||
	    !is_identifier(note.name))
		return;
	note.address += shift;
	note.semaphore += note.semaphore ? shift : 0;
	vec_push(notes, note);
}

void sdt_notes__read(sdt_notes *notes, const struct elf_file *file)
{
	Elf_Data *data = elf_getdata(elf_file__section(file, ".note.stapsdt", NULL), NULL);
	bool swap = (file->header.e_ident[EI_DATA] == ELFDATA2MSB) !=
		    (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	GElf_Shdr base;
	GElf_Nhdr header;
	size_t owner, body;

	if (!data || !data->d_buf)
		return;
	if (!elf_file__section(file, ".stapsdt.base", &base))
		base.sh_addr = 0;
	for (size_t at = 0; (at = gelf_getnote(data, at, &header, &owner, &body));) {
		const char *bytes = data->d_buf;

		if (header.n_type == NOTE_TYPE && header.n_namesz == sizeof(NOTE_OWNER) &&
		    memcmp(bytes + owner, NOTE_OWNER, sizeof(NOTE_OWNER)) == 0)
			add_note(notes, file, cursor__over(bytes + body, header.n_descsz, swap),
				 base.sh_addr);
	}
}

void sdt_binaries__add(sdt_binaries *binaries, struct elf_file *file)
{
	struct sdt_binary binary = { .file = file };

	if (file && file->has_code)
		sdt_notes__read(&binary.notes, file);
	if (binary.notes.len)
		vec_push(binaries, binary);
	else
		elf_file__close(file);
}

struct error *sdt_binaries__add_cached(sdt_binaries *binaries)
{
	__cleanup(cache_entries__free) cache_entries entries = { 0 };
	autofree char *root = NULL;

	TRY(buildid_cache__require_root(&root));
	TRY(buildid_cache__list(root, &entries));
	vec_for_each(entry, &entries) {
		if (*entry->path == '/')
			sdt_binaries__add(
				binaries,
				elf_file__keep_if_id(elf_file__open(entry->path), &entry->id));
	}
	return NULL;
}

void sdt_binaries__free(sdt_binaries *binaries)
{
	vec_for_each(binary, binaries) {
		elf_file__close(binary->file);
		vec_free(&binary->notes);
	}
	vec_free(binaries);
}

void sdt_binary__list_events(const struct sdt_binary *binary, str_vec *events)
{
	__cleanup(intern__free) struct intern_table seen = { 0 };

	vec_for_each(note, &binary->notes) {
		autofree char *event =
			xasprintf(SDT_GROUP_PREFIX "%s:%s", note->provider, note->name);
		size_t known = intern__count(&seen);

		if (intern__add_str(&seen, event) == known)
			vec_push(events, steal(event));
	}
}
