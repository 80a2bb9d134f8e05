#include "base/log.h"

#include "base/text.h"
#include "base/thread.h"
#include "base/write.h"

static enum log_level most_detailed = LOG_STATUS;
static struct warning_log *innermost_log;
static pthread_mutex_t logs_lock = PTHREAD_MUTEX_INITIALIZER;

void warning_log__open(struct warning_log *log)
{
	LOCKED(&logs_lock);
	*log = (struct warning_log){ .outer = innermost_log };
	innermost_log = log;
}

void warning_log__close(struct warning_log *log)
{
	LOCKED(&logs_lock);
	innermost_log = log->outer;
	str_vec__free(&log->lines);
}

str_vec warning_log__copy(const struct warning_log *log)
{
	str_vec copy = { 0 };

	LOCKED(&logs_lock);
	vec_for_each(line, &log->lines)
		vec_push(&copy, xstrdup(*line));
	return copy;
}

static void keep_warning(const char *text)
{
	LOCKED(&logs_lock);
	for (struct warning_log *log = innermost_log; log; log = log->outer)
		vec_push(&log->lines, xstrdup(text));
}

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

	if (level > most_detailed && level != LOG_WARNING)
		return;
	strbuf__add_arguments(&message, format);
	if (level == LOG_WARNING)
		keep_warning(strbuf__str(&message));
	if (level > most_detailed)
		return;

	if (level == LOG_ERROR || level == LOG_WARNING)
		strbuf__add_str(&line, level == LOG_ERROR ? "perf: " : "perf: warning: ");
	text_add_printable(&line, message.data, message.len);
	strbuf__add_char(&line, '\n');
	(void)write_all(STDERR_FILENO, line.data, line.len);
}
