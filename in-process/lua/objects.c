#include "in-process/lua/objects.h"

#include <dlfcn.h>
#include <link.h>
#include <lua.h>
#include <sys/auxv.h>

#include "in-process/lua/object-symbols.h"
#include "luajit-vm.h"

static bool copy_section(struct objects *objects, const struct object *object, u64 address,
			 u64 size, struct section_copy *copy)
{
	u8 *bytes = reserve__take(objects->reserve, size);

	if (!bytes || peek__copy(objects->peek, object->bias + address, bytes, size) != size)
		return false;
	*copy = (struct section_copy){ address, bytes, size };
	return true;
}

static void copy_unwind_tables(struct objects *objects, struct object *object,
			       const Elf64_Phdr *index)
{
	struct eh_frame *tables = &object->unwind_tables;
	u64 first, last, end;

	if (!copy_section(objects, object, index->p_vaddr, index->p_memsz, &tables->index) ||
	    !eh_frame__locate_entries(tables, &first, &last))
		return;
	end = last + sizeof(u32) + peek__u32(objects->peek, object->bias + last);
	copy_section(objects, object, first, end - first, &tables->entries);
}

static void read_segment(struct objects *objects, struct object *object, const Elf64_Phdr *segment)
{
	u64 start = segment->p_vaddr, end = start + segment->p_memsz;
	struct section_copy notes;

	if (segment->p_type == PT_GNU_EH_FRAME) {
		copy_unwind_tables(objects, object, segment);
	} else if (segment->p_type == PT_NOTE) {
		if (!object->build_id.size &&
		    copy_section(objects, object, start, segment->p_memsz, &notes))
			object->build_id = build_id__from_notes(notes.bytes, notes.size, false);
	} else if (segment->p_type == PT_LOAD) {
		object->link_end = MAX(object->link_end, end);
		if (segment->p_flags & PF_X) {
			object->code_start = object->code_end ? object->code_start : start;
			object->code_end = end;
		}
	}
}

static struct object *prepare(struct objects *objects, u64 start, u64 bias)
{
	struct object *object = reserve__take(objects->reserve, sizeof(*object));
	const Elf64_Ehdr *header;
	Elf64_Phdr segment;

	if (!object)
		return NULL;
	header = &object->head.header;
	memcpy(object->head.bytes, objects->head, OBJECT_HEAD_SIZE);
	memcpy(object->path, objects->name, strlen(objects->name));
	object->bias = bias;
	object->link_start = start - bias;
	for (u64 i = 0; i < header->e_phnum; i++) {
		if (peek__bytes(objects->peek, start + header->e_phoff + i * sizeof(segment),
				&segment, sizeof(segment)))
			read_segment(objects, object, &segment);
	}
	if (objects->with_symbols)
		object__load_symbols(object, objects->peek, objects->reserve);
	object->next = objects->newest;
	objects->newest = object;
	return object;
}

/* It takes the place of any that lay there. */
static void place(struct objects *objects, struct object *object, u64 bias)
{
	for (struct object *other = objects->newest; other; other = other->next) {
		if (other->bias + other->link_start < bias + object->link_end &&
		    bias + object->link_start < other->bias + other->link_end)
			other->placement = 0;
	}
	object->bias = bias;
	object->placement = ++objects->nr_placements;
}

static bool has_same_head(const struct objects *objects, const struct object *object)
{
	return memcmp(object->head.bytes, objects->head, OBJECT_HEAD_SIZE) == 0;
}

/* One that was unloaded and loaded again is not prepared twice. Copies of a file are told apart. */
static struct object *recognize(struct objects *objects, u64 bias)
{
	struct dl_find_object loaded;
	struct object *object;

	for (object = objects->newest; object; object = object->next) {
		if (object->bias == bias && has_same_head(objects, object))
			return object;
	}
	for (object = objects->newest; object; object = object->next) {
		if (has_same_head(objects, object) &&
		    (!object->placement ||
		     _dl_find_object(pointer_to(object->bias + object->code_start), &loaded)))
			return object;
	}
	return NULL;
}

/* Another thread may be unloading the object, so the linker's records are not read directly. */
static struct object *ask_dynamic_linker(struct objects *objects, u64 address)
{
	struct peek *peek = objects->peek;
	struct dl_find_object loaded;
	struct object *object;
	struct link_map map;
	u64 start;

	if (_dl_find_object(pointer_to(address), &loaded) ||
	    !peek__bytes(peek, (uintptr_t)loaded.dlfo_link_map, &map, sizeof(map)))
		return NULL;
	/* The program has no name. If it has holes, the linker gives only one of its segments. */
	start = peek__u8(peek, (uintptr_t)map.l_name) ?
			(uintptr_t)loaded.dlfo_map_start :
			getauxval(AT_PHDR) / PEEK_PAGE_SIZE * PEEK_PAGE_SIZE;
	if (!peek__bytes(peek, start, objects->head, OBJECT_HEAD_SIZE) ||
	    memcmp(objects->head, ELFMAG, SELFMAG) != 0)
		return NULL;
	object = recognize(objects, map.l_addr);
	if (!object) {
		peek__string(peek, (uintptr_t)map.l_name, objects->name, sizeof(objects->name));
		object = prepare(objects, start, map.l_addr);
	}
	if (object && (!object->placement || object->bias != map.l_addr))
		place(objects, object, map.l_addr);
	return object;
}

static bool has_code_at(const struct object *object, u64 address)
{
	return address - object->bias >= object->code_start &&
	       address - object->bias < object->code_end;
}

static void note_checked(struct objects *objects, struct object *object)
{
	for (const struct object *other = objects->checked; other; other = other->next_checked) {
		if (other == object)
			return;
	}
	object->next_checked = objects->checked;
	objects->checked = object;
}

struct object *objects__find(struct objects *objects, u64 address)
{
	struct object *object;

	for (object = objects->checked; object; object = object->next_checked) {
		if (has_code_at(object, address))
			return object;
	}
	object = ask_dynamic_linker(objects, address);
	if (!object || !has_code_at(object, address))
		return NULL;
	note_checked(objects, object);
	return object;
}

const struct unwind_rule *objects__find_rule(struct objects *objects, const struct object *object,
					     u64 address)
{
	return eh_frame__find(&object->unwind_tables, VM_ISA, address - object->bias,
			      &objects->row);
}

static int prepare_listed(struct dl_phdr_info *listed, size_t size, void *objects)
{
	for (size_t i = 0; i < listed->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &listed->dlpi_phdr[i];

		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			objects__find(objects, listed->dlpi_addr + segment->p_vaddr);
	}
	return 0;
}

void objects__prepare_all(struct objects *objects)
{
	/* The program, and the libraries that this module is bound to, need no checking again. */
	const u64 lasting[] = { getauxval(AT_ENTRY), (uintptr_t)getauxval, (uintptr_t)lua_call };

	dl_iterate_phdr(prepare_listed, objects);
	objects__expire(objects);
	for (size_t i = 0; i < ARRAY_SIZE(lasting); i++)
		objects__find(objects, lasting[i]);
	objects->lasting = objects->checked;
}
