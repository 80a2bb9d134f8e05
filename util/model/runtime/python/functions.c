#include "model/runtime/python/functions.h"

#include "base/text.h"
#include "model/runtime/python/names.h"
#include "model/runtime/python/outside.h"

/* A program can make code for ever. What is forgotten is read again if it still runs. */
#define MOST_FUNCTIONS 200000
#define UNKNOWN_FUNCTION "[unknown Python function]"

void python_functions__free(struct python_functions *functions)
{
	vec_for_each(function, &functions->all)
		vec_free(&function->lines);
	vec_free(&functions->all);
	hashmap__free(&functions->index);
	hashmap__free(&functions->nameless);
}

static struct python_function *place_for(struct python_functions *functions,
					 const struct python_item *item)
{
	u32 id;

	if (functions->all.len >= MOST_FUNCTIONS)
		python_functions__free(functions);
	id = hashmap__add(&functions->index, item->address, item->fingerprint, functions->all.len);
	vec_extend_to(&functions->all, id + 1UL, 0);
	functions->all.items[id].lines.len = 0;
	return &functions->all.items[id];
}

/* From 3.13 a frame with this name and path checks what a class's __init__ returned. */
static bool is_shim(const char *name, const char *path)
{
	return str_equal(name, "__init__") && str_equal(path, name);
}

/* Returns whether the description was whole. */
static bool describe(struct python_function *function, const struct python_source *source,
		     struct cursor description)
{
	const void *header = cursor__take(&description, sizeof(struct python_code));
	const void *name_text, *path_text, *table;
	autofree char *shown = NULL;
	struct python_code code;
	STRBUF(name);
	STRBUF(path);

	if (header)
		memcpy(&code, header, sizeof(code));
	name_text = header ? cursor__take(&description, code.name.size) : NULL;
	path_text = name_text ? cursor__take(&description, code.path.size) : NULL;
	table = path_text ? cursor__take(&description, code.table_size) : NULL;
	if (!table) {
		function->frame = frame_names__add(source->names, UNKNOWN_FUNCTION, "");
		return false;
	}
	python_string__add(code.name, name_text, &name);
	python_string__add(code.path, path_text, &path);
	shown = python_function_name(strbuf__str(&name), strbuf__str(&path));
	function->frame = is_shim(strbuf__str(&name), strbuf__str(&path)) ?
				  0 :
				  frame_names__add(source->names, shown, strbuf__str(&path));
	function->nameless_fingerprint = code.nameless_fingerprint;
	function->lines.len = 0;
	python_lines__decode(&function->lines, source->process->layout.minor_version,
			     code.first_line, cursor__over(table, code.table_size, false),
			     code.table_size == code.whole_table_size);
	return code.table_size == code.whole_table_size;
}

static struct python_function *learn(struct python_functions *functions,
				     const struct python_source *source,
				     const struct python_item *item, struct cursor description)
{
	struct python_function *function = place_for(functions, item);
	STRBUF(read_late);

	if (!describe(function, source, description) &&
	    python_process__read_code(source->process, source->pid, item, &read_late))
		describe(function, source, cursor__over(read_late.data, read_late.len, false));
	hashmap__put(&functions->nameless, item->address, function->nameless_fingerprint,
		     (u32)(function - functions->all.items));
	return function;
}

void python_functions__learn(struct python_functions *functions, const struct python_source *source,
			     const struct python_item *item, struct cursor description)
{
	learn(functions, source, item, description);
}

u64 python_functions__frame(struct python_functions *functions, const struct python_source *source,
			    const struct python_item *item)
{
	u32 id = hashmap__get(&functions->index, item->address, item->fingerprint);
	const struct python_function *function;

	if (id == NO_ID)
		id = hashmap__get(&functions->nameless, item->address, item->fingerprint);
	function = id != NO_ID ? &functions->all.items[id] :
				 learn(functions, source, item, cursor__over(NULL, 0, false));
	if (!function->frame)
		return 0;
	return frame_at_line(function->frame,
			     python_lines__find(&function->lines, item->instruction));
}
