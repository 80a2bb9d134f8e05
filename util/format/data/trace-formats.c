#include "format/data/trace-formats.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <traceevent/event-parse.h>

#include "base/file.h"
#include "base/text.h"

#define PRINT_RULE "\nprint fmt:"
#define LARGEST_FORMAT (1U << 20)
#define TRIAL_CPU_MICROSECONDS 250000
#define MOST_CRASHES 8

/* Each format has these attempts. The verdicts on all of them are a string of bools. */
enum attempt {
	ATTEMPT_WHOLE,
	ATTEMPT_FIELDS,
	NR_ATTEMPTS
};

/* The library accepts a rule that ends inside quotes, and leaks its last word. */
static bool quotes_are_closed(const char *text, const char *end)
{
	char open = 0;

	for (; text < end; text++) {
		if (open && *text == '\\' && text + 1 < end)
			text++;
		else if (*text == open)
			open = 0;
		else if (!open && (*text == '"' || *text == '\''))
			open = *text;
	}
	return !open;
}

static struct tep_event *parse(struct tep_handle *tep, const struct trace_format *format,
			       enum attempt attempt)
{
	const char *rule = memmem(format->text, format->size, PRINT_RULE, strlen(PRINT_RULE));
	size_t size =
		attempt == ATTEMPT_FIELDS && rule ? (size_t)(rule - format->text) : format->size;
	struct tep_event *event = NULL;
	STRBUF(text);

	if (size > LARGEST_FORMAT || memchr(format->text, '\0', size))
		return NULL;
	if (rule && !quotes_are_closed(rule, format->text + size))
		return NULL;
	strbuf__add(&text, format->text, size);
	strbuf__add_str(&text, attempt == ATTEMPT_FIELDS ? PRINT_RULE " \"\"\n" : "\n");
	if (tep_parse_format(tep, &event, text.data, text.len, format->system) || !event ||
	    event->flags & TEP_EVENT_FL_FAILED)
		return NULL;
	if (attempt == ATTEMPT_FIELDS)
		event->flags |= TEP_EVENT_FL_FAILED;
	return event;
}

static void __attribute__((noreturn))
give_verdicts(const trace_formats *formats, size_t first_attempt, int long_size, int fd)
{
	const struct itimerval limit = { .it_value.tv_usec = TRIAL_CPU_MICROSECONDS };
	bool parsed = false;
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	for (int number = 1; number < SIGSYS; number++)
		signal(number, SIG_DFL);
	prctl(PR_SET_DUMPABLE, 0);
	if (fd != STDOUT_FILENO)
		close(STDOUT_FILENO);
	if (fd != STDERR_FILENO)
		close(STDERR_FILENO);
	for (size_t i = first_attempt; i < formats->len * NR_ATTEMPTS; i++) {
		if (i % NR_ATTEMPTS == ATTEMPT_WHOLE || !parsed) {
			struct tep_handle *tep = tep_alloc();

			setitimer(ITIMER_PROF, &limit, NULL);
			tep_set_long_size(tep, long_size);
			parsed = parse(tep, &formats->items[i / NR_ATTEMPTS], i % NR_ATTEMPTS);
			tep_free(tep);
		}
		if (write_all(fd, &parsed, 1))
			break;
	}
	_exit(0);
}

/* Appends verdicts until the child dies. Returns false if there can be no child. */
static bool run_trial(const trace_formats *formats, int long_size, struct strbuf *verdicts)
{
	int ends[2];
	pid_t child;

	if (pipe2(ends, O_CLOEXEC))
		return false;
	child = fork();
	if (!child)
		give_verdicts(formats, verdicts->len, long_size, ends[1]);
	close(ends[1]);
	file_read_fd(ends[0], verdicts);
	close(ends[0]);
	if (child > 0)
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	return child > 0;
}

void trace_formats__load(const trace_formats *formats, struct tep_handle *tep)
{
	size_t nr_attempts = formats->len * NR_ATTEMPTS;
	STRBUF(verdicts);

	for (int crashes = 0; verdicts.len < nr_attempts; crashes++) {
		if (crashes == MOST_CRASHES)
			strbuf__fill(&verdicts, false, nr_attempts - verdicts.len);
		else if (!run_trial(formats, tep_get_long_size(tep), &verdicts))
			strbuf__fill(&verdicts, true, nr_attempts - verdicts.len);
		else if (verdicts.len < nr_attempts)
			strbuf__add_char(&verdicts, false);
	}
	for (size_t i = 0; i < formats->len; i++) {
		const char *is_safe = verdicts.data + i * NR_ATTEMPTS;
		enum attempt attempt = is_safe[ATTEMPT_WHOLE] ? ATTEMPT_WHOLE : ATTEMPT_FIELDS;

		if (is_safe[attempt])
			parse(tep, &formats->items[i], attempt);
	}
}

void trace_formats__load_strings(char *text, struct tep_handle *tep)
{
	const char *line;

	while ((line = text_next_line(&text))) {
		char *end;
		u64 address = strtoull(line, &end, 16);
		const char *quoted = str_after(end, " : ");

		/* The library looks two characters behind the closing quote. */
		if (quoted && strlen(quoted) >= strlen("\"ab\""))
			tep_register_print_string(tep, quoted, address);
	}
}
