#include "capture/control.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>

#include "base/file.h"
#include "base/log.h"
#include "base/number.h"
#include "base/text.h"

#define LONGEST_LINE 4096

/* The user's descriptor stays open, for the workload may be the one that writes to it. */
static struct error *copy_descriptor(const char *text, int wrong_mode, int *fd)
{
	u64 number;

	if (!parse_u64(text, &number) || number > INT_MAX)
		return error__new("'%s' is not a file descriptor", text);
	*fd = fcntl((int)number, F_DUPFD_CLOEXEC, 0);
	if (*fd < 0)
		return error__system(errno, "cannot use descriptor %llu", number);
	if ((fcntl(*fd, F_GETFL) & O_ACCMODE) == wrong_mode)
		return error__new("descriptor %llu is not open for %s", number,
				  wrong_mode == O_WRONLY ? "reading" : "writing");
	return NULL;
}

/* For reading and writing, so that it neither waits for the other end nor ends with it. */
static struct error *open_fifo(const char *path, int *fd)
{
	struct stat status;

	if (stat(path, &status) == 0 && !S_ISFIFO(status.st_mode))
		return error__remedy(error__new("%s is not a FIFO", path), "make one with mkfifo");
	*fd = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
	return *fd < 0 ? error__system(errno, "cannot open %s", path) : NULL;
}

static struct error *open_ends(struct control *control, const char *spec)
{
	autofree char *copy = xstrdup(spec);
	char *answers = copy;
	const char *kind = text_trim(strsep(&answers, ":"));
	const char *commands = answers ? strsep(&answers, ",") : "";

	if (*commands && str_equal(kind, "fd")) {
		TRY(copy_descriptor(commands, O_WRONLY, &control->fd));
		return answers ? copy_descriptor(answers, O_RDONLY, &control->ack_fd) : NULL;
	}
	if (*commands && str_equal(kind, "fifo")) {
		TRY(open_fifo(commands, &control->fd));
		return answers && *answers ? open_fifo(answers, &control->ack_fd) : NULL;
	}
	return error__new("'%s' is neither fd:CTL[,ACK] nor fifo:CTL[,ACK]", spec);
}

struct error *control__open(struct control *control, const char *spec)
{
	*control = (struct control){ .fd = -1, .ack_fd = -1 };
	return spec ? error__context(open_ends(control, spec), "--control") : NULL;
}

static bool is_ready(int fd, short events)
{
	return poll(&(struct pollfd){ .fd = fd, .events = events }, 1, 0) > 0;
}

/* Returns whether anything was added. */
static bool read_more(struct control *control)
{
	char bytes[256];
	ssize_t size;

	if (!is_ready(control->fd, POLLIN))
		return false;
	size = read(control->fd, bytes, sizeof(bytes));
	if (size < 0 && (errno == EAGAIN || errno == EINTR))
		return false;
	if (size > 0)
		strbuf__add(&control->unread, bytes, (size_t)size);
	else
		close(steal_fd(&control->fd));
	return true;
}

/* To be freed, or NULL. Programs in C send a NUL after the newline, or in its place. */
static char *next_line(struct control *control)
{
	struct strbuf *unread = &control->unread;

	do {
		size_t length = strcspn(strbuf__str(unread), "\n");

		if (length < unread->len || length > LONGEST_LINE || (length && control->fd < 0)) {
			char *line = xstrndup(unread->data, length);
			size_t taken = MIN(length + 1, unread->len);

			memmove(unread->data, unread->data + taken, unread->len - taken);
			strbuf__set_len(unread, unread->len - taken);
			return line;
		}
	} while (read_more(control));
	return NULL;
}

static enum control_command parse_line(struct control *control, char *line)
{
	static const char *const words[] = { [CONTROL_ENABLE] = "enable",
					     [CONTROL_DISABLE] = "disable",
					     [CONTROL_STOP] = "stop",
					     [CONTROL_PING] = "ping" };
	char *operand = text_trim(line);
	const char *word = strsep(&operand, " \t");

	for (size_t command = CONTROL_ENABLE; command < ARRAY_SIZE(words); command++) {
		if (str_equal(word, words[command])) {
			free(control->event_name);
			control->event_name = operand ? xstrdup(text_trim(operand)) : NULL;
			return (enum control_command)command;
		}
	}
	if (*word)
		log_warning("--control: '%.64s' is not enable, disable, stop or ping", word);
	return CONTROL_NONE;
}

enum control_command control__next(struct control *control)
{
	for (;;) {
		autofree char *line = next_line(control);
		enum control_command command = line ? parse_line(control, line) : CONTROL_NONE;

		if (!line || command != CONTROL_NONE)
			return command;
	}
}

struct error *control__switch_events(const struct control *control, const struct counters *counters,
				     bool enable)
{
	bool found = false;

	if (!control->event_name)
		return counters__enable(counters, enable);
	evlist__for_each(evsel, counters->evlist) {
		if (str_equal(evsel__name(evsel), control->event_name)) {
			if (!evsel->stays_on)
				TRY(counters__enable_event(counters, evsel, enable));
			found = true;
		}
	}
	if (!found)
		log_warning("--control: there is no event '%s'", control->event_name);
	return NULL;
}

void control__acknowledge(struct control *control)
{
	/* With its NUL: clients read five bytes. One that never reads must not stall us. */
	static const char answer[] = "ack\n";

	if (is_ready(control->ack_fd, POLLOUT))
		(void)write_all(control->ack_fd, answer, sizeof(answer));
}

void control__close(struct control *control)
{
	close_descriptor(&control->fd);
	close_descriptor(&control->ack_fd);
	strbuf__free(&control->unread);
	free(control->event_name);
	*control = (struct control){ .fd = -1, .ack_fd = -1 };
}
