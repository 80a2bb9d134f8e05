#include "cmd/record/wait-causes.h"

#include <linux/futex.h>

#include "arch/host.h"
#include "base/file.h"

#define MOST_STRANGERS 4096

void waiting_call__take_arguments(struct waiting_call *call, const struct sample *sample)
{
	const struct sampled_registers *registers = &sample->details->user_regs;
	const struct isa *isa = arch_isa();

	call->has_arguments = isa__can_unwind(isa) && registers->abi == PERF_SAMPLE_REGS_ABI_64;
	for (size_t i = 0; call->has_arguments && i < ARRAY_SIZE(call->arguments); i++)
		call->has_arguments = sampled_registers__get(
			registers, isa->sampled_as[isa->call_arguments[i]], &call->arguments[i]);
}

/* The kernel also gives a woken target's event the stack of a waker that is no target. */
static const struct thread *recorded_thread(const struct wait_causes *causes, s32 tid)
{
	const struct thread *thread = threads__find(&causes->unwinder->machine.threads, tid);

	return thread && thread->is_named ? thread : NULL;
}

static void take_stack(struct wait_causes *causes, struct wait_evidence *evidence,
		       const struct mark_record *mark)
{
	const u64_vec *chain;

	if (evidence->chain_tid == mark->tid || !recorded_thread(causes, mark->tid))
		return;
	chain = record_unwinder__chain_of(causes->unwinder, causes->waker_event,
					  (const struct record_header *)(mark + 1));
	if (!chain)
		return;
	evidence->chain_tid = mark->tid;
	evidence->chain.len = 0;
	vec_append(&evidence->chain, chain->items, chain->len);
}

void wait_causes__take_waking(struct wait_causes *causes, struct wait_evidence *evidence,
			      const struct mark_record *mark)
{
	if (mark->mark == WAIT_MARK_WAKER_STACK) {
		take_stack(causes, evidence, mark);
		return;
	}
	evidence->waker_pid = mark->pid;
	evidence->waker_tid = mark->tid;
	evidence->waker = mark->mark == WAIT_MARK_WAKING ?
				  WAKER_THREAD :
				  kernel_roles__read_interrupt(
					  &causes->roles, (const unaligned_u64 *)(mark + 1),
					  (mark->header.size - sizeof(*mark)) / sizeof(u64));
}

static void forget_strangers(struct wait_causes *causes)
{
	hashmap__free(&causes->stranger_by_tid);
	intern__free(&causes->strangers);
}

/* A thread outside our pid namespace has the id 0. */
static const char *name_of_stranger(struct wait_causes *causes, s32 tid)
{
	u32 id = hashmap__get(&causes->stranger_by_tid, (u32)tid, 0);
	autofree char *name = NULL;

	if (id != NO_ID)
		return intern__bytes(&causes->strangers, id);
	if (causes->stranger_by_tid.len >= MOST_STRANGERS)
		forget_strangers(causes);
	name = tid > 0 ? file_read_value("/proc/%d/comm", tid) : NULL;
	id = intern__add_str(&causes->strangers, name && *name ? name : "another process");
	hashmap__put(&causes->stranger_by_tid, (u32)tid, 0, id);
	return intern__bytes(&causes->strangers, id);
}

static void name_waker(struct wait_causes *causes, const struct wait_evidence *evidence,
		       struct wait_cause *cause)
{
	cause->waker = evidence->waker;
	if (evidence->waker == WAKER_THREAD && recorded_thread(causes, evidence->waker_tid)) {
		cause->chain = evidence->chain.items;
		if (evidence->chain_tid == evidence->waker_tid)
			cause->chain_length = (u32)evidence->chain.len;
	} else if (evidence->call.waits_for_disk && evidence->waker != WAKER_UNKNOWN &&
		   evidence->waker != WAKER_TIMER) {
		/* A kernel thread often finishes what the disk's interrupt began. */
		cause->waker = WAKER_DISK;
	} else if (evidence->waker == WAKER_THREAD) {
		cause->waker_name = name_of_stranger(causes, evidence->waker_tid);
	}
	if (cause->waker == WAKER_THREAD) {
		cause->pid = evidence->waker_pid;
		cause->tid = evidence->waker_tid ?: -1;
	}
}

/* The C library joins a thread by waiting on a shared futex for as long as that holds its id. */
static bool is_join(const struct wait_causes *causes, struct waiter waiter)
{
	const struct waiting_call *call = waiter.call;
	const struct thread *joined;

	if (call->object != OBJECT_FUTEX || !call->has_arguments ||
	    call->arguments[1] & FUTEX_PRIVATE_FLAG || (s32)call->arguments[2] <= 0)
		return false;
	joined = recorded_thread(causes, (s32)call->arguments[2]);
	return joined && joined->pid == waiter.pid && joined->tid != waiter.tid;
}

struct wait_cause wait_causes__conclude(struct wait_causes *causes,
					const struct wait_evidence *evidence, struct waiter waiter,
					bool is_woken)
{
	struct wait_cause cause = NO_WAIT_CAUSE;

	cause.call = evidence->call.name ?: "";
	if (is_join(causes, waiter))
		cause.object = OBJECT_THREAD;
	else
		wait_objects__describe(
			&causes->objects, waiter,
			threads__get(&causes->unwinder->machine.threads, waiter.pid, waiter.tid)
				->process->space,
			&cause);
	if (is_woken)
		name_waker(causes, evidence, &cause);
	return cause;
}

void wait_causes__free(struct wait_causes *causes)
{
	wait_objects__free(&causes->objects);
	kernel_roles__free(&causes->roles);
	forget_strangers(causes);
}
