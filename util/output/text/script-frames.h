/*
 * The text of frames. A profile repeats the same few frames millions of times, so each is formatted
 * once in each style, and copied from then on.
 */
#pragma once

#include "model/stacks/frame.h"

enum frame_form {
	FRAME_IN_STACK, /* a line of its own, with a user address relative to its DSO */
	FRAME_ALONE,	/* a sample's ip, without a stack */
	FRAME_OF_DATA,	/* a faulting address */
	FRAME_OF_BRANCH,
	FRAME_INSTRUCTION,
	FRAME_JSON,
};

struct frame_text {
	const char *text; /* NULL until it is needed */
	size_t length;
};

struct frame_style {
	enum frame_form form;
	u64 fields; /* enum script_field */
	struct frame_styles *owner;
	VEC(struct frame_text) by_frame;
};

/* Set the first three members, and zero the rest. */
struct frame_styles {
	const struct frame_table *table;
	bool show_kernel_path, hide_source_folders;
	VEC(struct frame_style *) styles;
	struct arena storage;
	struct strbuf scratch;
};

/* Events that print their frames alike share a style. */
struct frame_style *frame_styles__get(struct frame_styles *styles, enum frame_form form, u64 fields)
	__attribute__((returns_nonnull));
/* For when their ids are given anew. */
void frame_styles__forget_frames(struct frame_styles *styles);
void frame_styles__free(struct frame_styles *styles);

/* NULL for no DSO. */
const char *frame_styles__dso_name(const struct frame_styles *styles, struct dso *dso);
/* "file.c:12", or NULL. */
const char *frame_styles__source_line(const struct frame_styles *styles, const struct frame *frame);

void frame_style__format(struct frame_style *style, frame_id frame);

static inline const struct frame_text *frame_style__text(struct frame_style *style, frame_id frame)
{
	if (unlikely(frame >= style->by_frame.len || !style->by_frame.items[frame].text))
		frame_style__format(style, frame);
	return &style->by_frame.items[frame];
}

static inline void frame_style__add(struct frame_style *style, struct strbuf *out, frame_id frame)
{
	const struct frame_text *text = frame_style__text(style, frame);

	strbuf__add(out, text->text, text->length);
}
