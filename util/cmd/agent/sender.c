#include "cmd/agent/sender.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/hash.h"
#include "base/log.h"
#include "base/text.h"
#include "cmd/agent/capabilities.h"
#include "cmd/agent/outbox.h"
#include "format/data/piece-folder.h"

#define FIRST_PAUSE_NS NSEC_PER_SEC
#define LONGEST_PAUSE_NS (300 * NSEC_PER_SEC)
#define LAST_CHANCE_MS 10000
#define NICENESS 10
/* Any other byte says that a piece is finished. */
#define LAST_RING '.'

struct sending {
	const char *folder;
	struct pusher *pusher;
	int bell;
	u64 pause_ns;	   /* after the last failure; 0 while the store takes what it gets */
	u64 next_attempt;  /* on CLOCK_MONOTONIC, as is the next */
	u64 asked_to_wait; /* until then, by the store */
	u64 nr_refused;
	struct push_result last_failure;
};

static void back_off(struct sending *sending, const struct push_result *result)
{
	u64 now = monotonic_ns();

	if (!sending->pause_ns || !str_equal(result->reason, sending->last_failure.reason))
		log_warning("%s; intervals wait in %s, and are tried again", result->reason,
			    sending->folder);
	sending->last_failure = *result;
	sending->pause_ns = MIN(MAX(sending->pause_ns * 2, FIRST_PAUSE_NS), LONGEST_PAUSE_NS);
	sending->asked_to_wait = now + result->retry_after_ns;
	/* At random, so that a fleet does not come back all at once. */
	sending->next_attempt = MAX(
		sending->asked_to_wait,
		now + sending->pause_ns - hash_bytes(&now, sizeof(now)) % (sending->pause_ns / 2));
}

/* Returns false if the store cannot take it now. */
static bool send_piece(struct sending *sending, const char *piece, const char *path)
{
	u32 progress = outbox__progress(sending->folder, piece);
	struct push_result result =
		pusher__push(sending->pusher, &(struct session_options){ 0 }, path, &progress);

	if (result.outcome == PUSH_LATER) {
		outbox__set_progress(sending->folder, piece, progress);
		back_off(sending, &result);
		return false;
	}
	/* If the slip is gone, the piece was dropped meanwhile and is counted there. */
	if (outbox__remove(sending->folder, piece) && result.outcome == PUSH_REFUSED)
		log_warning("dropped the interval %s: %s; %llu were refused since the start", piece,
			    result.reason, ++sending->nr_refused);
	if (sending->pause_ns && result.outcome == PUSH_SENT) {
		log_status("[ perf agent: the store takes intervals again ]");
		sending->pause_ns = 0;
	}
	return true;
}

static void send_finished_pieces(struct sending *sending)
{
	__cleanup(str_vec__free) str_vec pieces = { 0 };

	outbox__list(sending->folder, &pieces);
	vec_for_each(piece, &pieces) {
		autofree char *path = xasprintf("%s/%s", sending->folder, *piece);

		if (access(path, F_OK) || piece__is_being_written(path))
			continue;
		if (!send_piece(sending, *piece, path))
			return;
	}
	sending->next_attempt = 0;
}

/* Returns false if the agent is ending. One that was killed leaves the rest to its successor. */
static bool hear_bell(int bell)
{
	char rings[256];
	ssize_t count = read(bell, rings, sizeof(rings));

	if (count <= 0)
		_exit(0);
	return rings[count - 1] != LAST_RING;
}

/* Returns false once the agent is ending. */
static bool await_work(const struct sending *sending)
{
	struct pollfd bell = { .fd = sending->bell, .events = POLLIN };

	if (!sending->next_attempt)
		return hear_bell(sending->bell);
	for (u64 now; (now = monotonic_ns()) < sending->next_attempt;) {
		u64 wait = MIN(sending->next_attempt - now, LONGEST_PAUSE_NS);

		if (poll(&bell, 1, (int)(wait / NSEC_PER_MSEC) + 1) > 0 &&
		    !hear_bell(sending->bell))
			return false;
	}
	return true;
}

static void send_until_the_end(struct sending *sending)
{
	autoclose int lock = outbox__lock(sending->folder);

	do
		send_finished_pieces(sending);
	while (await_work(sending));
	if (sending->asked_to_wait <= monotonic_ns())
		send_finished_pieces(sending);
}

/* Returns 0 in a child, which does not outlive this process. */
static int fork_follower(void)
{
	int parent = getpid(), pid = fork();

	if (!pid && (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent))
		_exit(1);
	return pid;
}

/* One death may have any cause. A piece at which the work dies twice would kill it for ever. */
static void note_death(const char *folder, int wait_status, char suspect[LONGEST_PIECE_NAME])
{
	const char *cause =
		WIFSIGNALED(wait_status) ? strsignal(WTERMSIG(wait_status)) : "it failed";
	__cleanup(str_vec__free) str_vec pieces = { 0 };

	outbox__list(folder, &pieces);
	if (pieces.len && str_equal(pieces.items[0], suspect) && outbox__remove(folder, suspect))
		log_warning("dropped the interval %s: the sender died of it (%s)", suspect, cause);
	else
		log_warning("the sender died (%s), and is started again", cause);
	snprintf(suspect, LONGEST_PIECE_NAME, "%s", pieces.len ? pieces.items[0] : "");
}

static __attribute__((noreturn)) void supervise(struct sending *sending)
{
	char suspect[LONGEST_PIECE_NAME] = "";
	sigset_t ending;
	int pid, status = 0;

	/* A terminal or systemd signals us too, and the last piece is still to come. */
	sigemptyset(&ending);
	sigaddset(&ending, SIGINT);
	sigaddset(&ending, SIGTERM);
	sigaddset(&ending, SIGHUP);
	sigaddset(&ending, SIGPIPE);
	sigaddset(&ending, SIGUSR2);
	sigprocmask(SIG_BLOCK, &ending, NULL);
	signal(SIGCHLD, SIG_DFL);
	give_up_admin();
	setpriority(PRIO_PROCESS, 0, NICENESS);
	while ((pid = fork_follower()) > 0 && waitpid(pid, &status, 0) == pid && status) {
		note_death(sending->folder, status, suspect);
		sleep(1);
	}
	if (!pid)
		send_until_the_end(sending);
	_exit(0);
}

struct error *sender__start(struct sender *sender, struct shelf *shelf, struct pusher *pusher)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error__system(errno, "cannot start the sender");
	*sender = (struct sender){ fork_follower(), ends[0] };
	if (!sender->pid) {
		close(ends[0]);
		shelf__let_go(shelf);
		supervise(&(struct sending){
			.folder = shelf->folder, .pusher = pusher, .bell = ends[1] });
	}
	close(ends[1]);
	return sender->pid < 0 ? error__system(errno, "cannot start the sender") : NULL;
}

struct error *sender__ring(const struct sender *sender)
{
	if (sender->pid > 0 && send(sender->bell, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL) < 0 &&
	    errno != EAGAIN)
		return error__remedy(error__new("the process that sends the intervals is gone"),
				     "start the agent again; nothing unsent is lost");
	return NULL;
}

void sender__stop(struct sender *sender)
{
	if (sender->pid <= 0)
		return;
	if (send(sender->bell, &(char){ LAST_RING }, 1, MSG_DONTWAIT | MSG_NOSIGNAL) == 1)
		poll(&(struct pollfd){ .fd = sender->bell, .events = POLLIN }, 1, LAST_CHANCE_MS);
	kill(sender->pid, SIGKILL);
	waitpid(sender->pid, NULL, 0);
	close(sender->bell);
	sender->pid = 0;
}
