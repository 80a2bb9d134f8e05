#include "cmd/record/kernel-roles.h"

#include <fnmatch.h>

#include "base/file.h"
#include "base/text.h"
#include "binary/symbol/symbol-lists.h"

/* Some kernels take the sample this many calls below the scheduler. */
#define MOST_FRAMES_BELOW_SCHEDULER 3

/* The calls that wait. Those with a descriptor or a futex have it as their first argument. */
static const struct {
	const char *name;
	enum waited_object object;
} calls[] = {
	// clang-format off
	{ "futex", OBJECT_FUTEX }, { "futex_wait", OBJECT_FUTEX },
	{ "wait4", OBJECT_CHILD }, { "waitid", OBJECT_CHILD }, { "vfork", OBJECT_CHILD },
#define OF_A_DESCRIPTOR(name) { #name, OBJECT_DESCRIPTOR }
	OF_A_DESCRIPTOR(read), OF_A_DESCRIPTOR(write), OF_A_DESCRIPTOR(readv), OF_A_DESCRIPTOR(writev),
	OF_A_DESCRIPTOR(pread64), OF_A_DESCRIPTOR(pwrite64), OF_A_DESCRIPTOR(preadv), OF_A_DESCRIPTOR(pwritev),
	OF_A_DESCRIPTOR(preadv2), OF_A_DESCRIPTOR(pwritev2), OF_A_DESCRIPTOR(fsync), OF_A_DESCRIPTOR(fdatasync),
	OF_A_DESCRIPTOR(sync_file_range), OF_A_DESCRIPTOR(fallocate), OF_A_DESCRIPTOR(ftruncate),
	OF_A_DESCRIPTOR(flock), OF_A_DESCRIPTOR(fcntl), OF_A_DESCRIPTOR(ioctl), OF_A_DESCRIPTOR(getdents64),
	OF_A_DESCRIPTOR(recvfrom), OF_A_DESCRIPTOR(recvmsg), OF_A_DESCRIPTOR(recvmmsg), OF_A_DESCRIPTOR(sendto),
	OF_A_DESCRIPTOR(sendmsg), OF_A_DESCRIPTOR(sendmmsg), OF_A_DESCRIPTOR(accept), OF_A_DESCRIPTOR(accept4),
	OF_A_DESCRIPTOR(connect),
#define PLAIN(call) { .name = #call }
	PLAIN(nanosleep), PLAIN(clock_nanosleep), PLAIN(poll), PLAIN(ppoll), PLAIN(select), PLAIN(pselect6),
	PLAIN(epoll_wait), PLAIN(epoll_pwait), PLAIN(epoll_pwait2), PLAIN(io_uring_enter), PLAIN(io_getevents),
	PLAIN(pause), PLAIN(rt_sigsuspend), PLAIN(rt_sigtimedwait), PLAIN(semop), PLAIN(semtimedop),
	PLAIN(msgrcv), PLAIN(msgsnd), PLAIN(futex_waitv), PLAIN(open), PLAIN(openat), PLAIN(close),
	PLAIN(execve), PLAIN(clone), PLAIN(clone3), PLAIN(mmap), PLAIN(munmap), PLAIN(mprotect), PLAIN(msync),
	PLAIN(sync), PLAIN(splice), PLAIN(sendfile), PLAIN(unlink), PLAIN(unlinkat), PLAIN(rename),
	// clang-format on
};

/* The first so many roles are those calls. */
enum role {
	ROLE_NONE = ARRAY_SIZE(calls),
	ROLE_WAITS_FOR_DISK,
	ROLE_PIPE,
	ROLE_SOCKET,
	ROLE_TIMER,
	ROLE_DISK,
	ROLE_LOOPBACK,
	ROLE_NETWORK,
	ROLE_OTHER_CONTEXT,
};

static const struct {
	enum role role;
	const char *patterns;
} functions[] = {
	{ ROLE_WAITS_FOR_DISK, "io_schedule* jbd2_log_wait_commit submit_bio_wait" },
	{ ROLE_PIPE, "pipe_read pipe_write anon_pipe_read anon_pipe_write" },
	{ ROLE_SOCKET, "sock_read_iter sock_write_iter __sys_recv* __sys_send* __sys_accept*" },
	{ ROLE_TIMER, "hrtimer_wakeup __hrtimer_run_queues process_timeout call_timer_fn" },
	{ ROLE_DISK, "bio_endio blk_update_request blk_mq_* blk_complete_reqs nvme_* scsi_*" },
	{ ROLE_LOOPBACK, "process_backlog" },
	{ ROLE_NETWORK, "net_rx_action net_tx_action tcp_* udp_* sock_def_*" },
	{ ROLE_OTHER_CONTEXT, "*irq_exit* run_ksoftirqd do_idle" },
};

static size_t find_call(const char *name, size_t length)
{
	size_t call = 0;

	while (call < ARRAY_SIZE(calls) &&
	       (strlen(calls[call].name) != length || memcmp(calls[call].name, name, length) != 0))
		call++;
	return call;
}

struct waiting_call waiting_call__named(const char *name, size_t length)
{
	size_t call = find_call(name, length);

	if (call == ARRAY_SIZE(calls))
		return (struct waiting_call){ 0 };
	return (struct waiting_call){ calls[call].name, .object = calls[call].object };
}

/* The entry of a 64-bit call is __ARCH_sys_NAME, and may have jumped on to one of the others. */
static const char *call_of_function(const char *name)
{
	const char *after = strstr(name, "_sys_");

	if (after && !strstr(name, "ia32") && !strstr(name, "compat"))
		return after + strlen("_sys_");
	return str_after(name, "ksys_") ?: str_equal(name, "do_futex") ? "futex" : "";
}

static enum role role_of_function(const char *name)
{
	const char *call = call_of_function(name);
	size_t found = find_call(call, strcspn(call, "."));

	for (size_t i = 0; found == ROLE_NONE && i < ARRAY_SIZE(functions); i++) {
		__cleanup(str_vec__free) str_vec patterns = text_pieces(functions[i].patterns, " ");

		vec_for_each(pattern, &patterns) {
			if (fnmatch(*pattern, name, 0) == 0)
				return functions[i].role;
		}
	}
	return (enum role)found;
}

static u64 address_of(const struct kernel_roles *roles, const char *name)
{
	const struct symtab_entry *entry = symtab__find_name(&roles->symbols, name);

	return entry ? entry->start : 0;
}

void kernel_roles__load(struct kernel_roles *roles)
{
	roles->is_read = true;
	error__free(file_read("/proc/kallsyms", &roles->listing));
	if (roles->listing.len)
		kallsyms__parse(roles->listing.data, NULL, &roles->symbols);
	symtab__sort(&roles->symbols);
	roles->scheduler_start = address_of(roles, "__sched_text_start");
	roles->scheduler_end = address_of(roles, "__sched_text_end");
}

static enum role role_at(struct kernel_roles *roles, u64 return_address)
{
	u32 role = hashmap__get(&roles->role_by_address, return_address, 0);
	struct symtab_match match;

	if (likely(role != NO_ID))
		return role;
	if (!roles->is_read)
		kernel_roles__load(roles);
	role = ROLE_NONE;
	if (roles->scheduler_start &&
	    symtab__find(&roles->symbols, NULL, return_address - 1, &match)) {
		for (size_t i = 0; i < match.count && role == ROLE_NONE; i++)
			role = role_of_function(match.aliases[i].name);
	}
	hashmap__put(&roles->role_by_address, return_address, 0, role);
	return role;
}

static bool is_in_scheduler(const struct kernel_roles *roles, u64 address)
{
	return address >= roles->scheduler_start && address < roles->scheduler_end;
}

/* Of a chain that starts with PERF_CONTEXT_KERNEL: the index of the first frame worth keeping. */
static size_t skip_scheduler(const struct kernel_roles *roles, const struct sample *sample)
{
	const unaligned_u64 *chain = sample->callchain;
	size_t length = sample->callchain_length, first = 1;

	while (first < length && !is_in_scheduler(roles, chain[first])) {
		if (first++ > MOST_FRAMES_BELOW_SCHEDULER)
			return 1;
	}
	while (first < length && is_in_scheduler(roles, chain[first]))
		first++;
	return first < length && chain[first] < PERF_CONTEXT_MAX ? first : 1;
}

/* The outermost call is the one that was made: the others only serve it. */
static struct waiting_call read_call(struct kernel_roles *roles, const struct sample *sample)
{
	enum waited_object descriptor = OBJECT_DESCRIPTOR;
	struct waiting_call call = { 0 };

	for (size_t i = 1; i < sample->callchain_length && sample->callchain[i] < PERF_CONTEXT_MAX;
	     i++) {
		enum role role = role_at(roles, sample->callchain[i]);

		if (role < ROLE_NONE) {
			call.name = calls[role].name;
			call.object = calls[role].object;
		}
		call.waits_for_disk |= role == ROLE_WAITS_FOR_DISK;
		if (role == ROLE_PIPE || role == ROLE_SOCKET)
			descriptor = role == ROLE_PIPE ? OBJECT_PIPE : OBJECT_SOCKET;
	}
	if (call.object == OBJECT_DESCRIPTOR)
		call.object = descriptor;
	return call;
}

struct waiting_call kernel_roles__read_wait(struct kernel_roles *roles, const struct sample *sample,
					    u64_vec *chain)
{
	struct waiting_call call = { 0 };
	size_t first = 0;

	chain->len = 0;
	vec_reserve(chain, sample->callchain_length);
	if (sample->callchain_length && sample->callchain[0] == PERF_CONTEXT_KERNEL) {
		if (!roles->is_read)
			kernel_roles__load(roles);
		call = read_call(roles, sample);
		chain->items[chain->len++] = PERF_CONTEXT_KERNEL;
		first = skip_scheduler(roles, sample);
	}
	for (size_t i = first; i < sample->callchain_length; i++)
		chain->items[chain->len++] = sample->callchain[i];
	return call;
}

enum waker_kind kernel_roles__read_interrupt(struct kernel_roles *roles, const unaligned_u64 *chain,
					     size_t length)
{
	enum waker_kind kind = WAKER_INTERRUPT;
	bool is_loopback = false;

	for (size_t i = 1; i < length && chain[i] < PERF_CONTEXT_MAX; i++) {
		enum role role = role_at(roles, chain[i]);

		/* Further out is whatever was interrupted. */
		if (role == ROLE_OTHER_CONTEXT)
			return kind;
		if (role == ROLE_TIMER || role == ROLE_DISK)
			return role == ROLE_TIMER ? WAKER_TIMER : WAKER_DISK;
		if (role < ROLE_NONE)
			break;
		is_loopback |= role == ROLE_LOOPBACK;
		if (role == ROLE_NETWORK)
			kind = WAKER_NETWORK;
	}
	return is_loopback ? WAKER_THREAD : kind;
}

void kernel_roles__free(struct kernel_roles *roles)
{
	strbuf__free(&roles->listing);
	vec_free(&roles->symbols);
	hashmap__free(&roles->role_by_address);
}
