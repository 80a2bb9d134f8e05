#include "binary/symbol/symbol-lists.h"

#include "base/number.h"
#include "base/text.h"

/* The kernel formats its list as it is read, which takes 60 ms in all. */
#define MOST_LINES_BEFORE_TEXT 4096

bool parse_kallsyms_line(char *text, struct kallsyms_line *line)
{
	const char *after_address = scan_hex(text, &line->address);
	const char *type;
	char *end;

	if (!after_address || !is_blank(*after_address))
		return false;
	type = text_skip_space(after_address);
	if (!*type || !is_blank(type[1]))
		return false;
	line->type = *type;
	line->name = text_skip_space(type + 1);
	end = strchrnul(line->name, '\t');
	end = memchr(line->name, ' ', (size_t)(end - line->name)) ?: end;
	line->module = text_skip_space(end);
	*end = '\0';
	return true;
}

static bool names_code_or_data(char type)
{
	int lower = type | 0x20;

	return lower == 't' || lower == 'w' || lower == 'd' || lower == 'b';
}

size_t kallsyms__parse(char *text, const char *module, symtab *table)
{
	size_t first_bad_line = 0;
	char *line_text;

	for (size_t number = 1; (line_text = text_next_line(&text)); number++) {
		struct kallsyms_line line;
		bool weak;

		if (!parse_kallsyms_line(line_text, &line)) {
			/* nm lists an undefined symbol without an address. */
			bool is_undefined =
				strchr("Uwv", *line_text) && *line_text && is_blank(line_text[1]);

			if (!first_bad_line && *line_text && *line_text != '#' && !is_undefined)
				first_bad_line = number;
			continue;
		}
		if (!line.address || !names_code_or_data(line.type) || line.name[0] == '$' ||
		    (module ? !str_equal(line.module, module) : *line.module != '\0'))
			continue;
		weak = line.type == 'W';
		vec_push(table, { .start = line.address,
				  .name = line.name,
				  .flags = (weak ? SYMTAB_WEAK : 0) |
					   (!weak && line.type < 'a' ? SYMTAB_GLOBAL : 0) });
	}
	symtab__sort(table);
	return first_bad_line;
}

void jit_map__parse_in_order(char *text, symtab *table)
{
	const char *line;

	for (char *end = text; (end = strchr(end, '\r'));)
		*end = '\n';
	while ((line = text_next_line(&text))) {
		u64 start = 0, size = 0;

		line = scan_hex(line, &start);
		line = line && is_blank(*line) ? scan_hex(text_skip_space(line), &size) : NULL;
		if (line && is_blank(*line) && size)
			vec_push(table, { .start = start,
					  .name = text_skip_space(line),
					  .size = (u32)MIN(size, UINT32_MAX) });
	}
}

void jit_map__parse(char *text, symtab *table)
{
	jit_map__parse_in_order(text, table);
	symtab__sort(table);
}

/* Reads on in the list, for at most @lines. */
static u64 next_address_of(FILE *list, const char *name, size_t lines)
{
	autofree char *text = NULL;
	struct kallsyms_line line;
	size_t capacity = 0;

	while (list && lines-- && getline(&text, &capacity, list) > 0) {
		*strchrnul(text, '\n') = '\0';
		if (parse_kallsyms_line(text, &line) && str_equal(line.name, name))
			return line.address;
	}
	return 0;
}

u64 running_kernel_address(const char *name)
{
	FILE *list = fopen("/proc/kallsyms", "re");
	u64 address = next_address_of(list, name, MOST_LINES_BEFORE_TEXT);

	if (list)
		fclose(list);
	return address;
}

/* Where a boot header comes between the two, only CONFIG_KALLSYMS_ALL lists the first. */
struct kernel_text running_kernel_text(void)
{
	u64 first = running_kernel_address("_text");
	u64 second = first ? 0 : running_kernel_address("_stext");

	return (struct kernel_text){ second ? "_stext" : "_text", first ?: second };
}
