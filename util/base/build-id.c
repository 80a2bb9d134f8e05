#include "base/build-id.h"

#include <elf.h>

#include "base/cursor.h"
#include "base/file.h"

struct build_id build_id__from(const void *bytes, size_t size)
{
	const struct build_id none = { 0 };
	struct build_id id = { .size = (u8)MIN(size, BUILD_ID_MOST_BYTES) };

	memcpy(id.bytes, bytes, id.size);
	return build_id__equal(&id, &none) ? none : id;
}

struct build_id build_id__from_notes(const void *notes, size_t size, bool swap)
{
	struct cursor cursor = cursor__over(notes, size, swap);

	while (cursor__left(&cursor)) {
		u64 name_size = cursor__u32(&cursor);
		u64 id_size = cursor__u32(&cursor);
		u32 type = cursor__u32(&cursor);
		const char *name = cursor__take(&cursor, ALIGN_UP(name_size, 4));
		const void *bytes = cursor__take(&cursor, id_size);

		if (name && bytes && type == NT_GNU_BUILD_ID && name_size == 4 &&
		    memcmp(name, "GNU", 4) == 0)
			return build_id__from(bytes, id_size);
		cursor__take(&cursor, -id_size % 4);
	}
	return (struct build_id){ 0 };
}

static struct build_id from_notes_file(const char *path)
{
	STRBUF(notes);

	error__free(file_read(path, &notes));
	return build_id__from_notes(notes.data, notes.len, false);
}

struct build_id build_id__of_running_kernel(void)
{
	return from_notes_file("/sys/kernel/notes");
}

struct build_id build_id__of_running_module(const char *name)
{
	autofree char *path = xasprintf("/sys/module/%s/notes/.note.gnu.build-id", name);

	return from_notes_file(path);
}

struct build_id_text build_id__text(const struct build_id *id)
{
	struct build_id_text text = { 0 };

	for (size_t i = 0; i < id->size; i++)
		snprintf(text.hex + 2 * i, 3, "%02x", id->bytes[i]);
	return text;
}

bool build_id__parse(const char *hex, struct build_id *id)
{
	size_t length = strlen(hex);

	*id = (struct build_id){ 0 };
	if (!length || length % 2 || length / 2 > BUILD_ID_MOST_BYTES ||
	    strspn(hex, "0123456789abcdefABCDEF") != length)
		return false;
	for (; *hex; hex += 2)
		id->bytes[id->size++] = (u8)strtoul((char[]){ hex[0], hex[1], '\0' }, NULL, 16);
	return true;
}
