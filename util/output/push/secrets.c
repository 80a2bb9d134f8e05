#include "output/push/secrets.h"

#include <ctype.h>
#include <strings.h>

#include "base/text-file.h"
#include "base/text.h"

#define TOKEN_VARIABLE "PERF_PUSH_TOKEN"
#define HEADERS_VARIABLE "PERF_PUSH_HEADERS"
#define MOST_HEADERS 64
#define LONGEST_HEADER 16384
/* A shorter word, such as a tenant called "a", is hidden only where it stands alone. */
#define SHORTEST_UNMISTAKABLE 8

static char *take_variable(const char *name)
{
	char *value = getenv(name);
	char *copy = value && *text_skip_space(value) ? xstrdup(value) : NULL;

	if (value)
		explicit_bzero(value, strlen(value));
	unsetenv(name);
	return copy;
}

void secrets__take_environment(struct secrets *secrets)
{
	secrets->token = take_variable(TOKEN_VARIABLE);
	secrets->lines = take_variable(HEADERS_VARIABLE);
}

bool secrets__have(const struct secrets *secrets, const char *header_name)
{
	size_t length = strlen(header_name);

	vec_for_each(header, &secrets->headers) {
		if (strncasecmp(*header, header_name, length) == 0 && (*header)[length] == ':')
			return true;
	}
	return false;
}

static struct error *add_header(struct secrets *secrets, const char *name, const char *value)
{
	static const char *const ours[] = { "Content-Type", "Content-Length", "Content-Encoding",
					    "Transfer-Encoding", "Accept-Encoding" };

	if (!*name || !*value)
		return error__new("the header has no %s", *name ? "value" : "name");
	if (strlen(name) + strlen(value) > LONGEST_HEADER || secrets->headers.len == MOST_HEADERS)
		return error__new("there can be at most %d headers, of %d bytes each", MOST_HEADERS,
				  LONGEST_HEADER);
	for (const char *c = name; *c; c++) {
		if (!isalnum((u8)*c) && !strchr("!#$%&'*+-.^_`|~", *c))
			return error__new("what comes before the colon is not a header's name");
	}
	for (const char *c = value; *c; c++) {
		if ((u8)*c < ' ' || (u8)*c > '~')
			return error__new("the value has a character that is not printable ASCII");
	}
	for (size_t i = 0; i < ARRAY_SIZE(ours); i++) {
		if (strcasecmp(name, ours[i]) == 0)
			return error__new("%s is set by perf", ours[i]);
	}
	if (secrets__have(secrets, name))
		return error__new("a header of this name is given already");
	vec_push(&secrets->headers, xasprintf("%s: %s", name, value));
	return NULL;
}

struct error *secrets__add_lines(struct secrets *secrets, const char *text)
{
	autofree char *copy = xstrdup(text);
	char *rest = copy, *line;

	for (u32 number = 1; (line = text_next_line(&rest)); number++) {
		char *colon = strchr(line, ':');

		if (!*line || *line == '#')
			continue;
		if (!colon)
			return error__remedy(error__new("line %u is not a header", number),
					     "write it as in 'Authorization: Bearer TOKEN'");
		*colon = '\0';
		TRY(error__context(add_header(secrets, text_trim(line), text_trim(colon + 1)),
				   "line %u", number));
	}
	return NULL;
}

struct error *secrets__read(struct secrets *secrets, const char *file)
{
	autofree char *bearer =
		secrets->token ? xasprintf("Bearer %s", text_trim(secrets->token)) : NULL;
	STRBUF(text);
	size_t before;

	str_vec__free(&secrets->headers);
	if (bearer)
		TRY(error__context(add_header(secrets, "Authorization", bearer), TOKEN_VARIABLE));
	if (secrets->lines)
		TRY(error__context(secrets__add_lines(secrets, secrets->lines), HEADERS_VARIABLE));
	if (!file)
		return NULL;
	/* A header that was typed in place of the file's name must not be repeated. */
	if (strchr(file, ':') && access(file, F_OK))
		return error__new(
			"--push-headers takes the name of a file, and there is no such file");
	before = secrets->headers.len;
	TRY(text_read_file(file, &text));
	TRY(error__context(secrets__add_lines(secrets, strbuf__str(&text)), "%s", file));
	return secrets->headers.len > before ? NULL : error__new("%s has no headers", file);
}

static size_t secret_length_at(const str_vec *words, const char *text, const char *at)
{
	size_t longest = 0;

	vec_for_each(word, words) {
		const char *end = str_after(at, *word);

		if (end && (end - at >= SHORTEST_UNMISTAKABLE ||
			    (!isalnum((u8)*end) && (at == text || !isalnum((u8)at[-1])))))
			longest = MAX(longest, (size_t)(end - at));
	}
	return longest;
}

char *secrets__hide_in(const struct secrets *secrets, const char *text)
{
	__cleanup(str_vec__free) str_vec words = { 0 };
	STRBUF(shown);

	vec_for_each(header, &secrets->headers)
		text_split(strchr(*header, ':') + 1, " ,;=\"", &words);
	for (const char *at = text; *at;) {
		size_t length = secret_length_at(&words, text, at);

		if (length)
			strbuf__add_str(&shown, "[hidden]");
		else
			strbuf__add_char(&shown, *at);
		at += length ?: 1;
	}
	return text_printable(strbuf__str(&shown));
}

void secrets__free(struct secrets *secrets)
{
	str_vec__free(&secrets->headers);
	free(secrets->token);
	free(secrets->lines);
}
