#include "in-process/lua/function-name.h"

#include "base/memory.h"
#include "base/text.h"
#include "in-process/lua/signal-safe.h"

#define LONGEST_LINE 256
/* The program waits while its source is read. */
#define MOST_READ (2U << 20)

struct source {
	int fd; /* or else the text lies in memory: */
	const struct peek *peek;
	u64 address, size;

	u64 offset;
	u32 line;
	size_t next, filled;
	char buffer[1024];
};

/* Returns -1 at the end. */
static int source__next(struct source *source)
{
	if (source->next == source->filled) {
		size_t wanted = MIN(sizeof(source->buffer), source->size - source->offset);
		ssize_t got =
			source->fd >= 0 ?
				read(source->fd, source->buffer, wanted) :
				(ssize_t)peek__copy(source->peek, source->address + source->offset,
						    source->buffer, wanted);

		if (got <= 0)
			return -1;
		source->offset += (u64)got;
		source->filled = (size_t)got;
		source->next = 0;
	}
	return (u8)source->buffer[source->next++];
}

/* Reads on to this line, and gives it without its comment. Fails for one that is too long. */
static bool source__line(struct source *source, u32 number, char text[LONGEST_LINE])
{
	size_t length = 0;
	char *comment;

	for (int c; source->line <= number && (c = source__next(source)) >= 0;) {
		if (c == '\n')
			source->line++;
		else if (source->line == number && length < LONGEST_LINE)
			text[length++] = (char)c;
	}
	if (length == LONGEST_LINE)
		return false;
	text[length] = '\0';
	comment = strstr(text, "--");
	if (comment)
		*comment = '\0';
	return true;
}

static bool is_in_word(char c)
{
	return c == '_' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z') ||
	       (u8)c >= 0x80;
}

static bool is_in_name(char c)
{
	return is_in_word(c) || c == '.' || c == ':';
}

static const char *find_word(const char *line, const char *from, const char *word)
{
	for (; (from = strstr(from, word)); from++) {
		if ((from == line || !is_in_word(from[-1])) && !is_in_word(from[strlen(word)]))
			break;
	}
	return from;
}

static const char *skip_space_backwards(const char *line, const char *end)
{
	while (end > line && is_blank(end[-1]))
		end--;
	return end;
}

/* The name in "NAME = function", which ends at *@end. In "a, b = function" it would be wrong. */
static const char *find_assigned_name(const char *line, const char *keyword, const char **end)
{
	const char *equals = skip_space_backwards(line, keyword), *start, *before;

	if (equals == line || *--equals != '=')
		return NULL;
	start = *end = skip_space_backwards(line, equals);
	while (start > line && is_in_name(start[-1]))
		start--;
	before = skip_space_backwards(line, start);
	return before > line && before[-1] == ',' && strchr(line, '=') == equals ? NULL : start;
}

static bool parse_definition(const char *line, char name[LONGEST_FUNCTION_NAME])
{
	const char *keyword = find_word(line, line, "function"), *start, *end;

	if (!keyword || find_word(line, keyword + 1, "function"))
		return false;
	start = end = text_skip_space(keyword + strlen("function"));
	while (is_in_name(*end))
		end++;
	if (*text_skip_space(end) != '(')
		return false;
	if (start == end)
		start = find_assigned_name(line, keyword, &end);
	if (!start || start == end || !is_in_word(*start) || end - start >= LONGEST_FUNCTION_NAME)
		return false;
	*(char *)mempcpy(name, start, (size_t)(end - start)) = '\0';
	return true;
}

void first_folder__init(struct first_folder *folder)
{
	folder->length = getcwd(folder->path, sizeof(folder->path)) ? strlen(folder->path) : 0;
	if (folder->length)
		folder->path[folder->length++] = '/';
}

/* Returns -1 if the name means one file in the first folder and another in the present one. */
static int open_source(struct first_folder *folder, const char *name)
{
	struct stat then, now;

	if (*name == '/' || !folder->length ||
	    folder->length + strlen(name) >= sizeof(folder->path))
		return open_regular_file(name);
	memcpy(folder->path + folder->length, name, strlen(name) + 1);
	if (stat(folder->path, &then))
		return open_regular_file(name);
	if (!stat(name, &now) && (now.st_dev != then.st_dev || now.st_ino != then.st_ino))
		return -1;
	return open_regular_file(folder->path);
}

bool find_function_name(struct first_folder *folder, const struct peek *peek,
			const struct vm_proto *proto, const char *chunk_name,
			char name[LONGEST_FUNCTION_NAME])
{
	bool is_file = *chunk_name == '@';
	autoclose int fd = is_file && proto->line > 0 ? open_source(folder, chunk_name + 1) : -1;
	struct source source = { fd, peek, proto->chunk_name,
				 is_file ? MOST_READ : MIN(proto->chunk_name_length, MOST_READ),
				 .line = 1 };
	char line[LONGEST_LINE];

	if (proto->line <= 0 || *chunk_name == '=' || (is_file && fd < 0) ||
	    !source__line(&source, (u32)proto->line, line) || !parse_definition(line, name))
		return false;
	/* A file that has changed since it was loaded seldom still ends the function there. */
	if (proto->nr_lines && !source__line(&source, (u32)proto->line + proto->nr_lines, line))
		return false;
	return find_word(line, line, "end") != NULL;
}
