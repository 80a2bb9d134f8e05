#include "output/text/script-frames.h"

#include "base/file.h"
#include "base/json.h"
#include "base/text.h"
#include "binary/symbol/dso-details.h"
#include "binary/symbol/elf-file.h"
#include "format/abi/heap-events.h"
#include "output/text/script-fields.h"

#define ADDRESS_WIDTH 16

/* What a frame resolves to. */
struct shown_frame {
	struct frame frame;
	const struct symbol *symbol; /* or NULL */
	const char *dso_name;	     /* or NULL */
};

static const char *kernel_file(struct dso *dso)
{
	const struct elf_file *file;

	dso__load(dso);
	LOCKED(&dso->files_lock);
	file = dso->debug ? dso->debug : dso->binary;
	return file && text_is_printable(file->path, strlen(file->path)) ? file->path :
									   dso->long_name;
}

const char *frame_styles__dso_name(const struct frame_styles *styles, struct dso *dso)
{
	if (!dso)
		return NULL;
	if (dso->kind == DSO_KERNEL && styles->show_kernel_path)
		return kernel_file(dso);
	/* It has no path but in the memory of the recorder. */
	if (str_starts_with(dso->long_name, HEAP_HELPER_PATH))
		return dso->short_name;
	if (!dso__is_kernel(dso) || styles->show_kernel_path)
		return dso->long_name;
	/* As upstream, a module goes by its path if the table of build ids lists it. */
	return dso->kind == DSO_MODULE && dso->is_listed ? dso->long_name : dso->short_name;
}

static u64 offset_in_symbol(const struct shown_frame *shown)
{
	return frame__address(&shown->frame) - shown->symbol->start;
}

static void add_symbol(struct strbuf *out, const struct shown_frame *shown, bool with_offset)
{
	if (!shown->symbol) {
		strbuf__add_str(out, "[unknown]");
		return;
	}
	strbuf__add(out, shown->symbol->name, shown->symbol->name_length);
	if (with_offset) {
		strbuf__add_str(out, "+0x");
		strbuf__add_hex(out, offset_in_symbol(shown), 0, ' ');
	}
}

static void add_dso(struct strbuf *out, const struct shown_frame *shown, u64 fields)
{
	strbuf__add_char(out, '(');
	strbuf__add_str(out, shown->dso_name ? shown->dso_name : "[unknown]");
	if (fields & FIELD_DSOFF && shown->dso_name && !dso__is_kernel(frame__dso(&shown->frame)))
		strbuf__addf(out, "+0x%llx", frame__address(&shown->frame));
	strbuf__add_char(out, ')');
}

static void add_place(struct strbuf *out, const struct shown_frame *shown, u64 address, u64 fields)
{
	strbuf__add_hex(out, address, ADDRESS_WIDTH, ' ');
	if (fields & FIELD_SYM) {
		strbuf__add_char(out, ' ');
		add_symbol(out, shown, fields & FIELD_SYMOFF);
	}
	if (fields & FIELD_DSO) {
		strbuf__add_char(out, ' ');
		add_dso(out, shown, fields);
	}
}

const char *frame_styles__source_line(const struct frame_styles *styles, const struct frame *frame)
{
	const char *line = frame__place(frame)->file_and_line;

	return line && styles->hide_source_folders ? path_basename(line) : line;
}

static void add_source_line(struct strbuf *out, const struct frame_styles *styles,
			    const struct shown_frame *shown)
{
	const char *line = frame_styles__source_line(styles, &shown->frame);
	struct dso *dso = frame__dso(&shown->frame);
	u64 address = frame__address(&shown->frame);

	if (line) {
		strbuf__addf(out, "\n  %s", line);
	} else if (dso) {
		if (!dso__is_kernel(dso))
			dso__link_address(dso, address, &address);
		strbuf__addf(out, "\n  %s[%llx]", dso->short_name, address);
	}
}

static void add_code(struct strbuf *out, const struct frame_style *style,
		     const struct shown_frame *shown)
{
	bool is_inlined = shown->symbol && shown->symbol->inlined;
	bool in_stack = style->form == FRAME_IN_STACK;
	const struct dso *dso = frame__dso(&shown->frame);
	bool is_relative = in_stack && dso && !dso__is_kernel(dso);

	strbuf__add_char(out, in_stack ? '\t' : ' ');
	add_place(out, shown, is_relative ? frame__address(&shown->frame) : shown->frame.ip,
		  is_inlined ? style->fields & ~FIELD_DSO : style->fields);
	if (style->fields & FIELD_SRCLINE)
		add_source_line(out, style->owner, shown);
	if (is_inlined)
		strbuf__add_str(out, " (inlined)");
	if (in_stack)
		strbuf__add_char(out, '\n');
}

static void add_branch_end(struct strbuf *out, const struct shown_frame *shown, u64 fields)
{
	const struct frame *frame = &shown->frame;
	u64 address = frame->ip;

	if (fields & FIELD_BRSTACKOFF && frame->map)
		address = frame->map->dso->kind == DSO_KERNEL ? frame->ip - frame->map->start :
								frame__address(frame);
	if (fields & FIELD_BRSTACKSYM) {
		add_symbol(out, shown, true);
	} else {
		strbuf__add_str(out, "0x");
		strbuf__add_hex(out, address, 0, ' ');
	}
	if (fields & FIELD_DSO)
		add_dso(out, shown, fields);
}

static void add_instruction(struct strbuf *out, const struct frame *frame, u64 fields)
{
	struct code_bytes code = dso__instruction_at(frame__dso(frame), frame__address(frame));

	if (fields & FIELD_INSNLEN)
		strbuf__addf(out, " ilen: %zu", code.size);
	for (size_t i = 0; fields & FIELD_INSN && i < code.size; i++)
		strbuf__addf(out, "%s %02x", i ? "" : " insn:", code.bytes[i]);
}

static void add_json(struct strbuf *out, const struct shown_frame *shown)
{
	struct json json = { .out = out };

	json__open(&json, NULL, '{');
	json__address(&json, "ip", shown->frame.ip);
	json__string(&json, "symbol", shown->symbol ? shown->symbol->name : NULL);
	if (shown->symbol)
		json__u64(&json, "offset", offset_in_symbol(shown));
	json__string(&json, "dso", shown->dso_name);
	if (shown->dso_name)
		json__address(&json, "dso_address", frame__address(&shown->frame));
	if (shown->symbol && shown->symbol->inlined)
		json__bool(&json, "inlined", true);
	json__close(&json, '}');
}

void frame_style__format(struct frame_style *style, frame_id id)
{
	struct frame_styles *styles = style->owner;
	struct shown_frame shown = { .frame = styles->table->frames.items[id] };
	struct strbuf *text = &styles->scratch;

	shown.symbol = style->fields & (FIELD_SYM | FIELD_BRSTACKSYM) ?
			       frame__find_symbol(&shown.frame) :
			       shown.frame.symbol;
	shown.dso_name = frame_styles__dso_name(styles, frame__dso(&shown.frame));
	strbuf__clear(text);
	if (style->form == FRAME_JSON)
		add_json(text, &shown);
	else if (style->form == FRAME_OF_BRANCH)
		add_branch_end(text, &shown, style->fields);
	else if (style->form == FRAME_INSTRUCTION)
		add_instruction(text, &shown.frame, style->fields);
	else if (style->form == FRAME_OF_DATA)
		add_place(text, &shown, shown.frame.ip, style->fields);
	else
		add_code(text, style, &shown);
	vec_extend_to(&style->by_frame, (size_t)id + 1, 0);
	style->by_frame.items[id] =
		(struct frame_text){ arena__strdup(&styles->storage, strbuf__str(text)),
				     text->len };
}

struct frame_style *frame_styles__get(struct frame_styles *styles, enum frame_form form, u64 fields)
{
	struct frame_style *added;

	vec_for_each(style, &styles->styles) {
		if ((*style)->form == form && (*style)->fields == fields)
			return *style;
	}
	added = xmalloc(sizeof(*added));
	*added = (struct frame_style){ .form = form, .fields = fields, .owner = styles };
	vec_push(&styles->styles, added);
	return added;
}

void frame_styles__forget_frames(struct frame_styles *styles)
{
	vec_for_each(style, &styles->styles)
		(*style)->by_frame.len = 0;
	arena__reset(&styles->storage);
}

void frame_styles__free(struct frame_styles *styles)
{
	vec_for_each(style, &styles->styles) {
		vec_free(&(*style)->by_frame);
		free(*style);
	}
	vec_free(&styles->styles);
	arena__free(&styles->storage);
	strbuf__free(&styles->scratch);
}
