#include "output/flamegraph/label.h"

#include "base/text.h"
#include "binary/symbol/short-name.h"

char *flame_label(const char *name, bool is_jit)
{
	const char *script = strrchr(name, ' ');
	STRBUF(label);

	if (is_jit && script && (script[1] == '/' || str_starts_with(script + 1, "file://")))
		return xasprintf("%.*s %s", (int)(script - name), name, strrchr(script, '/') + 1);
	/* A Lua function's name is the place where it is defined. */
	if (is_jit && *name == '/')
		return xstrdup(strrchr(name, '/') + 1);
	short_name__add(&label, name);
	return strbuf__detach(&label);
}

void markup_add_text(struct strbuf *out, const char *text)
{
	STRBUF(printable);

	text_add_printable(&printable, text, strlen(text));
	for (const char *at = strbuf__str(&printable); *at; at++) {
		if (strchr("<>&\"'", *at)) {
			strbuf__addf(out, "&#%d;", *at);
		} else if (str_starts_with(at, "\xef\xbf\xbe") ||
			   str_starts_with(at, "\xef\xbf\xbf")) {
			/* XML forbids U+FFFE and U+FFFF. */
			strbuf__add_str(out, "&#xfffd;");
			at += 2;
		} else {
			strbuf__add_char(out, *at);
		}
	}
}
