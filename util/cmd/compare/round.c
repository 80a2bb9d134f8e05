#include "cmd/compare/round.h"

#include <errno.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "capture/signals.h"
#include "cmd/compare/shell.h"

/* A trial's process sends one when its command is ready to start, and one at its end. */
struct message {
	bool is_last;
	struct trial_result result;
	int stop_signal;
	char error[4096], remedy[1024];
};

struct runner {
	int pid; /* 0 once it is reaped */
	int socket;
};

struct round {
	const struct trial *trials;
	struct runner runners[MOST_TRIALS_AT_ONCE];
	size_t count, nr_running, nr_ready;
	struct round_result *result;
	struct error *error;
};

static struct error *await_start(void *socket)
{
	char go;

	send(*(int *)socket, &(struct message){ 0 }, sizeof(struct message), MSG_NOSIGNAL);
	return recv(*(int *)socket, &go, 1, 0) == 1 ? NULL : interrupted();
}

static __attribute__((noreturn)) void run_trial(const struct trial *trial, int socket)
{
	struct message last = { .is_last = true };
	struct error *error;

	prctl(PR_SET_PDEATHSIG, SIGTERM);
	error = trial__run(trial, await_start, &socket, &last.result);
	last.stop_signal = stop_signal;
	if (error) {
		snprintf(last.error, sizeof(last.error), "%s", error->message);
		snprintf(last.remedy, sizeof(last.remedy), "%s", error->remedy ?: "");
	}
	send(socket, &last, sizeof(last), MSG_NOSIGNAL);
	_exit(0);
}

static struct error *start_runner(struct round *round, size_t index)
{
	int ends[2], pid;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return error__system(errno, "cannot start a run");
	pid = fork();
	round->runners[round->count++] = (struct runner){ MAX(pid, 0), .socket = ends[0] };
	if (pid == 0) {
		for (size_t i = 0; i < round->count; i++)
			close(round->runners[i].socket);
		run_trial(&round->trials[index], ends[1]);
	}
	round->nr_running += pid > 0;
	close(ends[1]);
	return pid < 0 ? error__system(errno, "cannot start a run") : NULL;
}

/* Each further call passes one more signal on, which ends the wait for a command that stays. */
static void give_up(struct round *round, size_t index, struct error *error)
{
	if (round->error) {
		error__free(error);
	} else {
		round->error = error;
		round->result->failed = index;
	}
	for (size_t i = 0; i < round->count; i++) {
		if (round->runners[i].pid) {
			shutdown(round->runners[i].socket, SHUT_WR);
			kill(round->runners[i].pid, SIGTERM);
		}
	}
}

static void end_runner(struct round *round, size_t index, const struct message *last)
{
	struct runner *runner = &round->runners[index];
	struct error *error = NULL;
	int status;

	waitpid(runner->pid, &status, 0);
	runner->pid = 0;
	round->nr_running--;
	if (round->error)
		return;
	if (!last) {
		give_up(round, index, check_exit("the recorder", status) ?: interrupted());
		return;
	}
	stop_signal = last->stop_signal;
	round->result->left_processes[round->trials[index].side] |= last->result.left_processes;
	round->result->busy_cpus = MAX(round->result->busy_cpus, last->result.busy_cpus);
	if (*last->error)
		error = error__new("%s", last->error);
	if (error)
		give_up(round, index,
			*last->remedy ? error__remedy(error, "%s", last->remedy) : error);
}

static void take_message(struct round *round, size_t index)
{
	struct message message;

	if (recv(round->runners[index].socket, &message, sizeof(message), 0) != sizeof(message)) {
		end_runner(round, index, NULL);
	} else if (message.is_last) {
		end_runner(round, index, &message);
	} else if (++round->nr_ready == round->count && !round->error) {
		for (size_t i = 0; i < round->count; i++)
			send(round->runners[i].socket, "", 1, MSG_NOSIGNAL);
	}
}

static void wait_for_news(struct round *round, struct signal_watch *signals)
{
	struct pollfd watched[MOST_TRIALS_AT_ONCE + 1];
	int signal_number;

	for (size_t i = 0; i < round->count; i++)
		watched[i] = (struct pollfd){ round->runners[i].pid ? round->runners[i].socket : -1,
					      .events = POLLIN };
	watched[round->count] = (struct pollfd){ signals->fd, .events = POLLIN };
	poll(watched, round->count + 1, -1);
	signal_number = signal_watch__stop_signal(signals);
	if (signal_number) {
		stop_signal = stop_signal ?: signal_number;
		give_up(round, 0, interrupted());
	}
	for (size_t i = 0; i < round->count; i++) {
		if (watched[i].revents)
			take_message(round, i);
	}
}

struct error *trials__run_together(const struct trial *trials, size_t count,
				   struct round_result *result)
{
	__cleanup(signal_watch__close) struct signal_watch signals = { .fd = -1 };
	struct round round = { .trials = trials, .result = result };

	TRY(signal_watch__open(&signals));
	for (size_t i = 0; i < count && !round.error; i++) {
		struct error *error = start_runner(&round, i);

		if (error)
			give_up(&round, i, error);
	}
	while (round.nr_running)
		wait_for_news(&round, &signals);
	for (size_t i = 0; i < round.count; i++)
		close(round.runners[i].socket);
	return round.error;
}
