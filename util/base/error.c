#include "base/error.h"

#include "base/log.h"
#include "base/memory.h"
#include "base/strbuf.h"

static struct error *from_text(struct strbuf *text, int code)
{
	struct error *error = xcalloc(1, sizeof(*error));

	error->message = strbuf__detach(text);
	error->code = code;
	return error;
}

struct error *error__new(const char *format, ...)
{
	struct strbuf text = { 0 };

	strbuf__add_arguments(&text, format);
	return from_text(&text, 0);
}

struct error *error__system(int code, const char *format, ...)
{
	struct strbuf text = { 0 };

	strbuf__add_arguments(&text, format);
	strbuf__addf(&text, ": %s", strerror(code));
	return from_text(&text, code);
}

struct error *error__context(struct error *error, const char *format, ...)
{
	struct strbuf text = { 0 };

	if (!error)
		return NULL;
	strbuf__add_arguments(&text, format);
	strbuf__addf(&text, ": %s", error->message);
	free(error->message);
	error->message = strbuf__detach(&text);
	return error;
}

struct error *error__remedy(struct error *error, const char *format, ...)
{
	struct strbuf text = { 0 };

	strbuf__add_arguments(&text, format);
	free(error->remedy);
	error->remedy = strbuf__detach(&text);
	return error;
}

void error__free(struct error *error)
{
	if (!error)
		return;
	free(error->message);
	free(error->remedy);
	free(error);
}

static void log_and_free(struct error *error, enum log_level level)
{
	log_message(level, "%s%s%s", error->message, error->remedy ? "; " : "",
		    error->remedy ?: "");
	error__free(error);
}

int error__report(struct error *error, int status)
{
	if (!error)
		return 0;
	log_and_free(error, LOG_ERROR);
	return status;
}

void error__warn(struct error *error)
{
	if (error)
		log_and_free(error, LOG_WARNING);
}

struct error *error__first(struct error *first, struct error *second)
{
	if (!first)
		return second;
	error__free(second);
	return first;
}
