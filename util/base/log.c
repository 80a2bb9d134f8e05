#include "base/log.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static enum log_level most_detailed = LOG_STATUS;

void log_set_verbosity(bool quiet, int verbose)
{
	if (quiet)
		most_detailed = LOG_ERROR;
	else
		most_detailed = verbose > 0 ? LOG_DEBUG : LOG_STATUS;
}

void log_message(enum log_level level, const char *format, ...)
{
	STRBUF(message);
	STRBUF(line);
	va_list arguments;

	if (level > most_detailed)
		return;
	va_start(arguments, format);
	strbuf__vaddf(&message, format, arguments);
	va_end(arguments);

	if (level == LOG_ERROR || level == LOG_WARNING)
		strbuf__add_str(&line, level == LOG_ERROR ? "perf: " : "perf: warning: ");
	text_add_printable(&line, message.data, message.len);
	strbuf__add_char(&line, '\n');
	(void)write_all(STDERR_FILENO, line.data, line.len);
}
