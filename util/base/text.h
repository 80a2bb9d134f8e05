/* Text that people typed or saved, and names that must be safe to print. */
#pragma once

#include "base/strbuf.h"
#include "base/vec.h"

static inline bool str_equal(const char *a, const char *b)
{
	return strcmp(a, b) == 0;
}

static inline bool str_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Returns what follows @prefix, or NULL if the text does not start with it. */
static inline const char *str_after(const char *text, const char *prefix)
{
	return str_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

bool str_ends_with(const char *text, const char *suffix);
/* @words have a space between them. */
bool str_is_among(const char *text, const char *words);
/* The value of an environment variable, or NULL if it is unset or empty. */
const char *env_value(const char *name);

static inline bool is_blank(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline const char *text_skip_space(const char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

/* Cuts white space from both ends, in place. */
char *text_trim(char *text);
/* Appends the trimmed, non-empty pieces between any of the @separators. */
void text_split(const char *text, const char *separators, str_vec *pieces);
/* The same as a new vector, to be freed. */
str_vec text_pieces(const char *text, const char *separators);

/* Cuts the next line off @rest, in place, and returns it trimmed; or NULL at the end. */
char *text_next_line(char **rest);

/* The length of the well-formed UTF-8 character at the start of @size bytes, or 0. */
size_t utf8_char_length(const char *text, size_t size);
bool text_is_printable(const char *text, size_t length);
/* Appends the text with control characters, and bytes that are not UTF-8, written as \xNN. */
void text_add_printable(struct strbuf *out, const char *text, size_t length);
/* Such a copy of a string, to be freed. */
char *text_printable(const char *text);
/* Appends the words, in lines from column @indent to @width. The first line is indented already. */
void text_add_wrapped(struct strbuf *out, const char *text, size_t indent, size_t width);
