#include "analysis/annotate/jump-arrows.h"

static int compare_lengths(const void *left, const void *right)
{
	const struct jump *a = left, *b = right;

	return COMPARE(a->bottom - a->top, b->bottom - b->top) ?: COMPARE(a->from, b->from);
}

u32 annotation__jump_target(const struct annotation *annotation, u32 instruction)
{
	const struct instruction *jump = &annotation->code.instructions.items[instruction];
	u32 target = jump->flow == FLOW_JUMP && jump->has_target ?
			     disassembly__find(&annotation->code, jump->target) :
			     NO_ID;

	return target == NO_ID ? NO_ID : annotation->origins.items[target].line;
}

static bool take_lane(struct jump_arrows *arrows, u32 lane, u32 index)
{
	const struct jump *jump = &arrows->jumps.items[index];
	u32 *owners = arrows->owners.items + lane * arrows->nr_lines;

	for (u32 line = jump->top; line <= jump->bottom; line++) {
		if (owners[line] != NO_ID)
			return false;
	}
	for (u32 line = jump->top; line <= jump->bottom; line++)
		owners[line] = index;
	arrows->nr_lanes = MAX(arrows->nr_lanes, lane + 1);
	return true;
}

void jump_arrows__lay_out(struct jump_arrows *arrows, const struct annotation *annotation,
			  u32 most_lanes)
{
	*arrows = (struct jump_arrows){ .nr_lines = annotation->lines.len };
	vec_extend_to(&arrows->owners, arrows->nr_lines * most_lanes, 0xff);
	for (u32 i = 0; i < annotation->origins.len; i++) {
		u32 from = annotation->origins.items[i].line;
		u32 to = annotation__jump_target(annotation, i);

		if (to != NO_ID && to != from)
			vec_push(&arrows->jumps, { from, to, MIN(from, to), MAX(from, to) });
	}
	vec_sort(&arrows->jumps, compare_lengths);
	for (u32 i = 0; i < arrows->jumps.len; i++) {
		for (u32 lane = 0; lane < most_lanes && !take_lane(arrows, lane, i); lane++)
			;
	}
}

void jump_arrows__free(struct jump_arrows *arrows)
{
	vec_free(&arrows->jumps);
	vec_free(&arrows->owners);
}

void jump_arrows__draw(const struct jump_arrows *arrows, u32 line, struct arrow_cell *cells)
{
	struct arrow_cell across = { ARROW_BLANK, NO_ID };
	bool is_target = false;

	for (u32 lane = arrows->nr_lanes; lane--; cells++) {
		u32 owner = arrows->owners.items[lane * arrows->nr_lines + line];
		const struct jump *jump = owner == NO_ID ? NULL : &arrows->jumps.items[owner];

		if (!jump) {
			*cells = across;
		} else if (line == jump->from || line == jump->to) {
			*cells = (struct arrow_cell){ line == jump->top ? ARROW_TOP : ARROW_BOTTOM,
						      jump->from };
			across = (struct arrow_cell){ ARROW_ACROSS, jump->from };
			is_target |= line == jump->to;
		} else {
			*cells = (struct arrow_cell){ across.piece ? ARROW_CROSSING : ARROW_ALONG,
						      jump->from };
		}
	}
	*cells = (struct arrow_cell){ is_target ? ARROW_HEAD : across.piece, across.from };
}

const char *arrow_piece__text(enum arrow_piece piece, bool in_unicode)
{
	static const char *const texts[][NR_ARROW_PIECES] = {
		{ " ", "|", "-", "+", ",", "`", ">" },
		{ " ", "│", "─", "┼", "┌", "└", "→" },
	};

	return texts[in_unicode][piece];
}
