#include "binary/symbol/short-name.h"

#include <ctype.h>

#include "base/text.h"

#define RUST_HASH_DIGITS 16
#define MOST_NESTED_TYPES 8

static bool is_word_character(char c)
{
	return isalnum((u8)c) || c == '_';
}

/* The length of "operator<<" or the like at @at, whose signs are no brackets; or 0. */
static size_t operator_length(const char *name, const char *at)
{
	static const char *const signs[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>",
					     "<=",  ">=",  "->",  "()",	 "<",  ">" };
	const char *rest = *at == 'o' ? str_after(at, "operator") : NULL;

	if (!rest || (at > name && is_word_character(at[-1])))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(signs); i++) {
		if (str_starts_with(rest, signs[i]))
			return (size_t)(rest - at) + strlen(signs[i]);
	}
	return 0;
}

/* The bracket that closes the one at @open, or NULL. Inside parentheses, < and > may compare. */
static const char *find_closing(const char *open, const char *end)
{
	int angles = 0, parentheses = 0;

	for (const char *at = open; at < end; at++) {
		size_t skipped = operator_length(open, at);

		if (skipped)
			at += skipped - 1;
		else if (*at == '(' || *at == ')')
			parentheses += *at == '(' ? 1 : -1;
		else if (!parentheses && (*at == '<' || (*at == '>' && at[-1] != '-')))
			angles += *at == '<' ? 1 : -1;
		if (!angles && !parentheses)
			return at;
	}
	return NULL;
}

/* In Rust's "<Type as Trait>", where the type ends. */
static const char *find_type_end(const char *open, const char *close)
{
	for (const char *at = open + 1; at && at < close; at++) {
		if (str_starts_with(at, " as "))
			return at;
		if (*at == '<' && !(at = find_closing(at, close)))
			break;
	}
	return close;
}

static size_t noise_length(const char *at)
{
	static const char *const noise[] = { "(anonymous namespace)::", "[abi:cxx11]" };
	const char *hash = str_after(at, "::h");

	for (size_t i = 0; i < ARRAY_SIZE(noise); i++) {
		if (str_starts_with(at, noise[i]))
			return strlen(noise[i]);
	}
	if (hash && strspn(hash, "0123456789abcdef") == RUST_HASH_DIGITS &&
	    !is_word_character(hash[RUST_HASH_DIGITS]))
		return (size_t)(hash - at) + RUST_HASH_DIGITS;
	return 0;
}

static void add_shortened(struct strbuf *out, const char *name, const char *end, int depth)
{
	const char *after_operator = NULL;

	for (const char *at = name; at < end;) {
		const char *close = *at == '<' || *at == '(' ? find_closing(at, end) : NULL;
		bool follows_name = at > name && (is_word_character(at[-1]) || at[-1] == '>' ||
						  at[-1] == ']' || at == after_operator);
		bool starts_name = at == name || at[-1] == ' ';
		size_t noise = noise_length(at), operator_size = operator_length(name, at);

		if (noise) {
			at += noise;
		} else if (operator_size) {
			strbuf__add(out, at, operator_size);
			at += operator_size;
			after_operator = at += str_starts_with(at, " <");
			if (*at == '<')
				strbuf__add_char(out, ' ');
		} else if (close && *at == '(' && follows_name) {
			at = close + 1;
			at += str_starts_with(at, " const") ? strlen(" const") : 0;
		} else if (close && *at == '<' && starts_name && str_starts_with(close, ">::") &&
			   depth < MOST_NESTED_TYPES) {
			add_shortened(out, at + 1, find_type_end(at, close), depth + 1);
			at = close + 1;
		} else if (close && *at == '<' &&
			   (follows_name || at + strcspn(at, " :") < close)) {
			strbuf__add_str(out, "<>");
			at = close + 1;
		} else {
			strbuf__add_char(out, *at++);
		}
	}
}

void short_name__add(struct strbuf *out, const char *name)
{
	add_shortened(out, name, name + strlen(name), 0);
}
