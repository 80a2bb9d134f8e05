#include "cmd/script/interpreter.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/embed.h"
#include "base/vec.h"
#include "cli/options.h"
#include "cmd/script/pickle.h"

#define PYTHON "python3"
/* Scripts add a folder below this to their path, to find the modules that we carry instead. */
#define UNUSED_EXEC_PATH "/usr/libexec/perf-fast"
/* A process that the script forks keeps the sockets open, so they do not tell of its end. */
#define MS_BETWEEN_LOOKS 100

#define MODULES(each)                                                   \
	each(Core) each(EventClass) each(Util) each(perf_trace_context) \
		each(perf_script_recording) each(perf_script_runner) each(perf_script_tables)
#define EMBED_MODULE(name) \
	EMBED_TEXT(python_##name, EMBEDDED_PART("util/cmd/script/python/" #name ".py"));

EMBED_MODULE(loader)
MODULES(EMBED_MODULE)

static void answer_question(struct interpreter *interpreter)
{
	struct code_question question;
	STRBUF(answer);

	if (TEMP_FAILURE_RETRY(recv(interpreter->questions, &question, sizeof(question),
				    MSG_WAITALL)) != sizeof(question)) {
		close(steal_fd(&interpreter->questions));
		return;
	}
	interpreter->answer(interpreter, &question, &answer);
	pickle__add(&answer, PICKLE_STOP);
	for (ssize_t sent = 0, at = 0; sent >= 0 && (size_t)at < answer.len; at += sent)
		sent = TEMP_FAILURE_RETRY(send(interpreter->questions, answer.data + at,
					       answer.len - (size_t)at, MSG_NOSIGNAL));
}

static void reap(struct interpreter *interpreter, int flags)
{
	if (TEMP_FAILURE_RETRY(waitpid(interpreter->pid, &interpreter->wait_status, flags))) {
		interpreter->pid = 0;
		interpreter->has_left = true;
	}
}

/* Waits for a while for room to send, and answers a question if one comes first. */
static void attend(struct interpreter *interpreter)
{
	struct pollfd watched[] = { { interpreter->questions, POLLIN, 0 },
				    { interpreter->messages, POLLOUT, 0 } };

	if (!poll(watched, ARRAY_SIZE(watched), MS_BETWEEN_LOOKS))
		reap(interpreter, WNOHANG);
	else if (watched[0].revents)
		answer_question(interpreter);
}

void interpreter__send(struct interpreter *interpreter, struct strbuf *pickled)
{
	pickle__add(pickled, PICKLE_STOP);
	for (size_t at = 0; at < pickled->len && !interpreter->has_left;) {
		ssize_t sent;

		attend(interpreter);
		sent = send(interpreter->messages, pickled->data + at, pickled->len - at,
			    MSG_DONTWAIT | MSG_NOSIGNAL);
		if (sent >= 0)
			at += (size_t)sent;
		else if (errno != EAGAIN && errno != EINTR)
			interpreter->has_left = true;
	}
	strbuf__clear(pickled);
}

static void send_modules(struct interpreter *interpreter)
{
	STRBUF(modules);

#define ADD_MODULE(name)                 \
	pickle__string(&modules, #name); \
	pickle__string(&modules, python_##name);
	pickle__add(&modules, PICKLE_OPEN);
	MODULES(ADD_MODULE)
	pickle__add(&modules, PICKLE_DICTIONARY);
	interpreter__send(interpreter, &modules);
}

static struct error *connect_to_child(int *ours, int *childs)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends))
		return error__system(errno, "cannot connect to " PYTHON);
	*ours = ends[0];
	*childs = ends[1];
	fcntl(*ours, F_SETFD, FD_CLOEXEC);
	return NULL;
}

static struct error *spawn(struct interpreter *interpreter, char *const *words)
{
	__cleanup(str_vec__free) str_vec argv = { 0 };
	autoclose int messages = -1;
	autoclose int questions = -1;
	int code;

	TRY(connect_to_child(&interpreter->messages, &messages));
	TRY(connect_to_child(&interpreter->questions, &questions));
	vec_push(&argv, xstrdup(PYTHON));
	vec_push(&argv, xstrdup("-c"));
	vec_push(&argv, xstrdup(python_loader));
	vec_push(&argv, xasprintf("%d", messages));
	vec_push(&argv, xasprintf("%d", questions));
	for (; *words; words++)
		vec_push(&argv, xstrdup(*words));
	vec_push(&argv, NULL);
	code = posix_spawnp(&interpreter->pid, PYTHON, NULL, NULL, argv.items, environ);
	return code ? error__remedy(error__system(code, "cannot run " PYTHON),
				    "scripts need it in the PATH") :
		      NULL;
}

struct error *interpreter__start(struct interpreter *interpreter, char *const *words)
{
	struct error *error;

	interpreter->messages = interpreter->questions = -1;
	setenv("PERF_EXEC_PATH", UNUSED_EXEC_PATH, 0);
	/* If it was left ignored, the script's exit status would be lost. */
	signal(SIGCHLD, SIG_DFL);
	error = spawn(interpreter, words);
	if (error) {
		close(steal_fd(&interpreter->messages));
		close(steal_fd(&interpreter->questions));
		return error;
	}
	send_modules(interpreter);
	return NULL;
}

int interpreter__finish(struct interpreter *interpreter)
{
	STRBUF(end);
	int killer;

	pickle__add(&end, PICKLE_NONE);
	interpreter__send(interpreter, &end);
	close(steal_fd(&interpreter->messages));
	while (interpreter->pid && interpreter->questions >= 0)
		attend(interpreter);
	if (interpreter->pid)
		reap(interpreter, 0);
	close(steal_fd(&interpreter->questions));
	if (WIFEXITED(interpreter->wait_status))
		return WEXITSTATUS(interpreter->wait_status);
	killer = WTERMSIG(interpreter->wait_status);
	if (killer == SIGPIPE)
		raise(SIGPIPE);
	return error__report(error__new("the script was ended by a signal: %s", strsignal(killer)),
			     EXIT_FAILED);
}
