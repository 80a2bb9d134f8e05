#include "cmd/probe/types.h"

#include <dwarf.h>

#include "base/text.h"
#include "cmd/probe/scopes.h"

#define DEEPEST_TYPE 32

static bool declared_type(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type);
}

bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	Dwarf_Attribute attribute;

	if (!declared_type(die, type) || dwarf_peel_type(type, type))
		return false;
	/* With -fdebug-types-section, a stub points to the definition. */
	if (dwarf_attr(type, DW_AT_signature, &attribute))
		dwarf_formref_die(&attribute, type);
	return true;
}

bool type_is_pointer(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
	       tag == DW_TAG_rvalue_reference_type;
}

bool type_is_record(Dwarf_Die *type)
{
	int tag = dwarf_tag(type);

	return tag == DW_TAG_structure_type || tag == DW_TAG_union_type || tag == DW_TAG_class_type;
}

bool type_is_signed(Dwarf_Die *type)
{
	u64 encoding = die_number(type, DW_AT_encoding, 0);

	return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

u64 type_size(Dwarf_Die *type)
{
	Dwarf_Word size;

	return dwarf_aggregate_size(type, &size) ? 0 : size;
}

/* Returns false where only running code can tell, as for a virtual base class. */
static bool member_position(Dwarf_Die *member, u64 *bits)
{
	u64 bytes = die_number(member, DW_AT_data_member_location, UINT64_MAX);
	Dwarf_Attribute attribute;
	Dwarf_Die type;

	if (bytes == UINT64_MAX && dwarf_attr(member, DW_AT_data_member_location, &attribute))
		return false;
	*bits = bytes == UINT64_MAX ? die_number(member, DW_AT_data_bit_offset, 0) : 8 * bytes;
	/* Before DWARF 5, a bit field is counted from the top of its storage unit. */
	if (dwarf_hasattr(member, DW_AT_bit_offset) && type_of(member, &type))
		*bits += 8 * die_number(member, DW_AT_byte_size, type_size(&type)) -
			 die_number(member, DW_AT_bit_offset, 0) -
			 die_number(member, DW_AT_bit_size, 0);
	return true;
}

static bool find_member(Dwarf_Die *type, const char *name, Dwarf_Die *member, u64 *bit_offset,
			int depth)
{
	Dwarf_Die child, inner;
	u64 bits;

	/* A class's own members hide those that it inherits. */
	for (int nested = 0; nested <= 1 && depth < DEEPEST_TYPE; nested++) {
		for (int end = dwarf_child(type, &child); !end;
		     end = dwarf_siblingof(&child, &child)) {
			const char *own = dwarf_diename(&child);
			int tag = dwarf_tag(&child);

			if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
			    dwarf_hasattr(&child, DW_AT_declaration) ||
			    !member_position(&child, &bits))
				continue;
			if (own && str_equal(own, name))
				*member = child;
			else if (own || !nested || !type_of(&child, &inner) ||
				 !find_member(&inner, name, member, bit_offset, depth + 1))
				continue;
			*bit_offset += bits;
			return true;
		}
	}
	return false;
}

bool type_find_member(Dwarf_Die *type, const char *name, Dwarf_Die *member, u64 *bit_offset)
{
	return find_member(type, name, member, bit_offset, 0);
}

void type_add_name(Dwarf_Die *variable, struct strbuf *out)
{
	Dwarf_Die type = *variable;
	const char *name = NULL;
	STRBUF(suffixes);
	int tag = 0;

	for (int depth = 0; depth < DEEPEST_TYPE && !name; depth++) {
		tag = declared_type(&type, &type) ? dwarf_tag(&type) : 0;
		if (!tag)
			name = "void";
		else if (tag == DW_TAG_subroutine_type)
			name = "(function_type)";
		else if (type_is_pointer(&type) || tag == DW_TAG_array_type)
			strbuf__add_char(&suffixes, tag == DW_TAG_array_type ? '[' : '*');
		else if (type_is_record(&type) || tag == DW_TAG_enumeration_type)
			name = dwarf_diename(&type) ?: "";
		else
			name = dwarf_diename(&type);
	}
	strbuf__add_str(out, tag == DW_TAG_structure_type   ? "struct " :
			     tag == DW_TAG_union_type	    ? "union " :
			     tag == DW_TAG_enumeration_type ? "enum " :
							      "");
	strbuf__add_str(out, name ?: "?");
	while (suffixes.len--)
		strbuf__add_str(out, suffixes.data[suffixes.len] == '[' ? "[]" : "*");
}
