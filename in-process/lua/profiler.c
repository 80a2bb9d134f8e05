#include "in-process/lua/profiler.h"

#include <errno.h>
#include <stdarg.h>

#include "base/thread.h"
#include "in-process/lua/calibrate.h"
#include "in-process/lua/ticker.h"
#include "in-process/lua/writer.h"

#define MISUSE "profiler misuse"
#define SUCCESS ((struct outcome){ 0 })

/* All that one run needs. It lies in its own reserve. */
struct profiler_run {
	struct reserve reserve;
	const void *owner;
	u64 counts[NR_VM_STATES];
	struct peek peek;
	struct objects objects;
	struct sampler sampler;
	struct vm_sample sample;
	struct stream_writer writer;
};

/* The signal handler never takes the lock: it has the run to itself between start and stop. */
static struct {
	pthread_mutex_t lock;
	struct profiler_run *run;
	u64 last_counts[NR_VM_STATES];
	bool is_calibrated;
	struct vm_layout layout;
} profiler = { .lock = PTHREAD_MUTEX_INITIALIZER };

struct outcome outcome__of(int code, const char *format, ...)
{
	struct outcome outcome = { .code = code };
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(outcome.message, sizeof(outcome.message), format, arguments);
	va_end(arguments);
	return outcome;
}

static struct outcome from_errno(int code)
{
	return code ? outcome__of(code, "%s", strerror(code)) : SUCCESS;
}

static bool has_file(const struct profiler_run *run)
{
	return run->writer.stream.fd >= 0;
}

static bool take_sample(void *data, const ucontext_t *interrupted, u64 cpu_ns)
{
	struct profiler_run *run = data;

	sampler__take(&run->sampler, interrupted, &run->sample);
	if (has_file(run) && writer__add(&run->writer, &run->sample, cpu_ns))
		return false;
	run->counts[run->sample.state]++;
	return true;
}

static struct profiler_run *run__new(const void *owner, char mode)
{
	struct reserve reserve;
	struct profiler_run *run;

	if (reserve__open(&reserve))
		return NULL;
	run = reserve__take(&reserve, sizeof(*run));
	run->reserve = reserve;
	run->owner = owner;
	run->objects.peek = &run->peek;
	run->objects.reserve = &run->reserve;
	run->objects.with_symbols = mode != 'D';
	run->sampler.vm = (struct vm){ &run->peek, &profiler.layout, 0 };
	run->sampler.objects = run->writer.objects = &run->objects;
	run->sampler.takes_whole_stacks = mode == 'C';
	run->writer.vm = &run->sampler.vm;
	run->writer.stream.fd = -1;
	return run;
}

static void run__free(struct profiler_run *run)
{
	if (has_file(run))
		stream__close(&run->writer.stream);
	reserve__close(run->reserve);
}

static struct outcome learn_vm(struct profiler_run *run, lua_State *L)
{
	int code = peek__init(&run->peek);
	const char *unknown = NULL;

	if (code)
		return outcome__of(code, "profiler cannot read memory safely: process_vm_readv: %s",
				   strerror(code));
	objects__prepare_all(&run->objects);
	if (!profiler.is_calibrated)
		unknown = calibrate(&profiler.layout, &run->objects);
	profiler.is_calibrated = !unknown;
	if (!unknown)
		unknown = attach_to_vm(&run->sampler.vm, L);
	return unknown ? outcome__of(ENOTSUP,
				     "profiler does not support this VM: calibration failed at %s; "
				     "it needs " VM_DESCRIPTION,
				     unknown) :
			 SUCCESS;
}

static struct outcome begin_file(struct profiler_run *run, const struct profiler_options *options)
{
	bool has_nul = strlen(options->path) != options->path_length;
	int code = has_nul ? EINVAL : stream__open(&run->writer.stream, options->path);
	struct outcome refusal;

	if (!code)
		return from_errno(writer__begin(&run->writer, options->mode,
						ticker__real_interval(options->interval_ns)));
	refusal = code == EBUSY ? outcome__of(code, "another process is writing to it") :
				  from_errno(code);
	refusal.is_about_path = true;
	return refusal;
}

struct outcome profiler__start(lua_State *L, const void *owner,
			       const struct profiler_options *options)
{
	LOCKED(&profiler.lock);
	struct outcome outcome;
	struct profiler_run *run;

	if (profiler.run)
		return outcome__of(EINVAL, "profiler is running already");
	/* When that one stopped, it would restore the default action, and our timer would kill. */
	if (ticker__has_rival())
		return outcome__of(EBUSY, "profiler cannot share SIGPROF: stop jit.p, or whichever "
					  "profiler is running, first");
	run = run__new(owner, options->mode);
	if (!run)
		return from_errno(ENOMEM);
	outcome = learn_vm(run, L);
	if (!outcome.code && options->mode != 'D')
		outcome = begin_file(run, options);
	if (!outcome.code)
		outcome = from_errno(ticker__start(options->interval_ns, take_sample, run));
	if (outcome.code)
		run__free(run);
	else
		profiler.run = run;
	return outcome;
}

static struct outcome stop(void)
{
	struct profiler_run *run = profiler.run;
	bool is_whole = ticker__stop();
	int code = has_file(run) ? writer__finish(&run->writer, !is_whole) : 0;

	memcpy(profiler.last_counts, run->counts, sizeof(run->counts));
	profiler.run = NULL;
	run__free(run);
	if (!code && !is_whole)
		return outcome__of(EBUSY, "profiler missed samples: SIGPROF was blocked, or taken "
					  "over by another profiler such as jit.p");
	return from_errno(code);
}

struct outcome profiler__stop(const void *owner)
{
	LOCKED(&profiler.lock);

	if (!profiler.run)
		return outcome__of(EINVAL, "profiler is not running");
	return profiler.run->owner == owner ? stop() : outcome__of(EINVAL, MISUSE);
}

struct outcome profiler__report(u64 counts[NR_VM_STATES])
{
	LOCKED(&profiler.lock);

	memcpy(counts, profiler.last_counts, sizeof(profiler.last_counts));
	return profiler.run ? outcome__of(EINVAL, MISUSE) : SUCCESS;
}

static void stop_unasked(void)
{
	struct outcome outcome = stop();

	if (outcome.code)
		fprintf(stderr, "misc.sysprof: the profile is incomplete: %s\n", outcome.message);
}

void profiler__release(const void *owner)
{
	LOCKED(&profiler.lock);

	if (profiler.run && profiler.run->owner == owner)
		stop_unasked();
}

/* os.exit() does not close the VM. The caller of exit() may have interrupted the profiler. */
__attribute__((destructor)) static void stop_at_exit(void)
{
	if (ticker__is_interrupted() || pthread_mutex_trylock(&profiler.lock))
		return;
	if (profiler.run)
		stop_unasked();
	pthread_mutex_unlock(&profiler.lock);
}

/* The child must not write to its parent's file, and may start a profile of its own. */
static void forget_in_child(void)
{
	pthread_mutex_init(&profiler.lock, NULL);
	if (!profiler.run)
		return;
	ticker__forget();
	run__free(profiler.run);
	profiler.run = NULL;
}

__attribute__((constructor)) static void prepare_for_forks(void)
{
	pthread_atfork(NULL, NULL, forget_in_child);
}
