#include "cli/lacking.h"

#include "base/log.h"
#include "base/text.h"

static const char *const kind_names[] = {
	[LACKS_COMMAND] = "command",   [LACKS_SUBCOMMAND] = "subcommand", [LACKS_OPTION] = "option",
	[LACKS_SORT_KEY] = "sort key", [LACKS_FIELD] = "field",		  [LACKS_VALUE] = "value",
	[LACKS_SETTING] = "setting",
};

static bool lack__is_of(const struct lack *lack, const char *command, enum lack_kind kind)
{
	return lack->kind == kind && str_equal(lack->command, command);
}

/* As it is typed. To be freed. */
static char *spelling(const struct lack *lack, const char *name)
{
	const char *value = strchrnul(name, '=');

	if (lack->kind == LACKS_OPTION && name[1] == ',')
		return xasprintf("-%c/--%s", name[0], name + 2);
	if (lack->kind == LACKS_OPTION)
		return xasprintf("--%s", name);
	if (lack->kind == LACKS_VALUE && *value)
		return xasprintf("%.*s %s", (int)(value - name), name, value + 1);
	return xstrdup(name);
}

static struct error *lack__refusal(const struct lack *lack, const char *name)
{
	autofree char *typed = spelling(lack, name);
	struct error *error;

	if (lack->kind == LACKS_OPTION)
		error = error__new("upstream's option %s is not supported", typed);
	else if (lack->kind == LACKS_SUBCOMMAND)
		error = error__new("upstream's 'perf %s %s' is not supported", lack->command, name);
	else
		error = error__new("upstream's %s '%s' is not supported", kind_names[lack->kind],
				   typed);
	return lack->instead ? error__remedy(error, "%s", lack->instead) : error;
}

void lacking__list(const char *command, enum lack_kind kind, str_vec *names)
{
	for (const struct lack *lack = all_lacks; lack->names; lack++) {
		if (lack__is_of(lack, command, kind))
			text_split(lack->names, " ", names);
	}
}

struct error *lacking__refuse(const char *command, enum lack_kind kind, const char *name)
{
	for (const struct lack *lack = all_lacks; lack->names; lack++) {
		if (lack__is_of(lack, command, kind) && str_is_among(name, lack->names))
			return lack__refusal(lack, name);
	}
	return NULL;
}

void lacking__warn_of_settings(const char *command, const struct config *config)
{
	vec_for_each(entry, &config->entries) {
		struct error *error = lacking__refuse(command, LACKS_SETTING, entry->name);

		if (error)
			log_warning("%s: %s%s%s", entry->origin, error->message,
				    error->remedy ? "; " : "", error->remedy ?: "");
		error__free(error);
	}
}

static void lack__format_row(const struct lack *lack, struct strbuf *out)
{
	__cleanup(str_vec__free) str_vec names = text_pieces(lack->names, " ");

	strbuf__addf(out, "| `%s` | %s |", *lack->command ? lack->command : "perf",
		     kind_names[lack->kind]);
	vec_for_each(name, &names) {
		autofree char *typed = spelling(lack, *name);

		strbuf__addf(out, "%s `%s`", name == names.items ? "" : ",", typed);
	}
	strbuf__add_str(out, lack->instead ? " | " : " |");
	for (const char *at = lack->instead ?: ""; *at; at++)
		strbuf__add_char(out, *at == '\'' ? '`' : *at);
	strbuf__add_str(out, " |\n");
}

void lacking__format_table(struct strbuf *out)
{
	strbuf__add_str(out, "| Of | Kind | Lacking | Instead |\n|---|---|---|---|\n");
	for (const struct lack *lack = all_lacks; lack->names; lack++)
		lack__format_row(lack, out);
}
