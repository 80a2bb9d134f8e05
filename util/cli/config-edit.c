#include "cli/config-edit.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <strings.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/text-file.h"
#include "base/text.h"
#include "cli/config.h"

struct error *config_check_name(const char *name)
{
	const char *dot = strrchr(name, '.');

	if (!dot || name[0] == '.' || !dot[1] || name[strspn(name, CONFIG_NAME_CHARACTERS)])
		return error__new("'%s' is not a setting's name, such as report.children", name);
	return NULL;
}

static void add_setting(struct strbuf *out, const char *name, size_t name_length, const char *value)
{
	bool quoted = !*value || strpbrk(value, "#;\r\v\f") || strstr(value, "  ");

	strbuf__addf(out, "%.*s = %s", (int)name_length, name, quoted ? "\"" : "");
	for (; *value; value++) {
		static const char special[] = "\"\\\n\t";
		const char *found = strchr(special, *value);

		if (found)
			strbuf__addf(out, "\\%c", "\"\\nt"[found - special]);
		else
			strbuf__add_char(out, *value);
	}
	strbuf__add_str(out, quoted ? "\"" : "");
}

/* The last entry that is written as a bare name under the section of @name, or NULL. */
static const struct config_entry *find_sibling(const struct config *config, const char *text,
					       const char *name, size_t prefix_length)
{
	for (size_t i = config->entries.len; i--;) {
		const struct config_entry *entry = &config->entries.items[i];
		size_t written = strspn(text + entry->start, CONFIG_NAME_CHARACTERS);

		if (strncasecmp(entry->name, name, prefix_length) == 0 &&
		    strlen(entry->name) == prefix_length + written)
			return entry;
	}
	return NULL;
}

static struct error *set_in_text(struct strbuf *text, const char *path, const char *name,
				 const char *value)
{
	__cleanup(config__free) struct config config = { 0 };
	autofree char *old = strbuf__detach(text);
	const char *key = strrchr(name, '.') + 1;
	const struct config_entry *entry;
	const char *rest = "\n";

	TRY(config__parse(&config, old, path));
	entry = config__find(&config, name);
	if (entry) {
		strbuf__add(text, old, entry->start);
		add_setting(text, old + entry->start,
			    strspn(old + entry->start, CONFIG_NAME_CHARACTERS), value);
		strbuf__add_str(text, old + entry->end);
		return NULL;
	}
	entry = find_sibling(&config, old, name, (size_t)(key - name));
	if (entry) {
		const char *line_end = strchrnul(old + entry->end, '\n');

		strbuf__addf(text, "%.*s\n\t", (int)(line_end - old), old);
		rest = *line_end ? line_end : rest;
	} else {
		strbuf__addf(text, "%s%s[%.*s]\n\t", old,
			     *old && !str_ends_with(old, "\n") ? "\n" : "", (int)(key - name - 1),
			     name);
	}
	add_setting(text, key, strlen(key), value);
	strbuf__add_str(text, rest);
	return NULL;
}

/* A continued last line, for one, would swallow what is added after it. */
static struct error *check_reads_back(const char *text, const char *path, const char *name,
				      const char *value)
{
	__cleanup(config__free) struct config config = { 0 };
	const char *stored;

	TRY(config__parse(&config, text, path));
	stored = config__get(&config, name);
	return stored && str_equal(stored, value) ?
		       NULL :
		       error__remedy(
			       error__new("%s: cannot set %s so that it reads back", path, name),
			       "edit the file");
}

static struct error *assign(struct strbuf *text, const char *path, const char *assignment)
{
	autofree char *copy = xstrdup(assignment);
	char *value = copy;
	const char *name = text_trim(strsep(&value, "="));

	value = text_trim(value);
	TRY(config_check_name(name));
	TRY(set_in_text(text, path, name, value));
	return check_reads_back(text->data, path, name, value);
}

static struct error *replace_file(const char *path, const struct strbuf *text)
{
	autofree char *temporary = xasprintf("%s.XXXXXX", path);
	autoclose int fd = mkostemp(temporary, O_CLOEXEC);
	mode_t mask = umask(0);
	struct stat old = { .st_mode = 0666 & ~mask, .st_uid = (uid_t)-1, .st_gid = (gid_t)-1 };
	int code;

	umask(mask);
	if (fd < 0)
		return error__system(errno, "cannot write %s", path);
	if (stat(path, &old) == 0 && !S_ISREG(old.st_mode))
		code = EINVAL;
	else
		code = write_all(fd, text->data, text->len);
	if (!code && ((fchown(fd, old.st_uid, old.st_gid) && errno != EPERM) ||
		      fchmod(fd, old.st_mode & ALLPERMS) || fsync(fd) || rename(temporary, path)))
		code = errno;
	if (!code)
		return NULL;
	unlink(temporary);
	return error__system(code, "cannot write %s", path);
}

struct error *config_file_set(const char *path, const str_vec *assignments)
{
	/* A link, as into a folder of dotfiles, stays a link. */
	autofree char *resolved = realpath(path, NULL);
	const char *target = resolved ? resolved : path;
	autofree char *folder = path_dirname(target);
	autoclose int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	STRBUF(text);

	/* Two writers take turns, where the file system allows. */
	if (lock >= 0)
		flock(lock, LOCK_EX);
	if (access(target, W_OK) == 0)
		TRY(text_read_file(target, &text));
	else if (errno != ENOENT)
		return error__system(errno, "cannot write %s", path);
	vec_for_each(assignment, assignments)
		TRY(assign(&text, path, *assignment));
	return replace_file(target, &text);
}
