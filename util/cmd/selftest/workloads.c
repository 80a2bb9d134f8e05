/* Scripts look for the names of these functions, threads and variables, so they are upstream's. */
#include "cmd/selftest/workloads.h"

#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

#include "base/number.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/lacking.h"

/* A real call of a function with exactly this name. */
#if __has_attribute(noipa)
#define PROFILED __attribute__((noipa))
#else
#define PROFILED __attribute__((noinline, used))
#endif
/* After a call, this keeps the caller on the stack. */
#define NO_TAIL_CALL() __asm__ volatile("" ::: "memory")

#define MAX_THREADS 4096
/* The same on every processor that has it. */
#define SYSCALL_LANDLOCK_ADD_RULE 445

struct workload_size {
	u64 nanoseconds, count;
};

static atomic_bool stopped;

static void stop(int signal_number)
{
	stopped = true;
}

#define running() (!atomic_load_explicit(&stopped, memory_order_relaxed))

static void stop_after(u64 nanoseconds)
{
	/* A timer of zero would never fire. */
	u64 microseconds = nanoseconds / NSEC_PER_USEC ?: 1;
	struct itimerval timer = { .it_value = { (time_t)(microseconds / 1000000),
						 (suseconds_t)(microseconds % 1000000) } };
	sigset_t alarm_only;

	signal(SIGALRM, stop);
	signal(SIGINT, stop);
	sigemptyset(&alarm_only);
	sigaddset(&alarm_only, SIGALRM);
	sigprocmask(SIG_UNBLOCK, &alarm_only, NULL);
	setitimer(ITIMER_REAL, &timer, NULL);
}

static PROFILED struct error *noploop(struct workload_size size)
{
	prctl(PR_SET_NAME, "perf-noploop");
	while (running())
		continue;
	return NULL;
}

static PROFILED void test_loop(void)
{
	while (running())
		continue;
}

static PROFILED void *thfunc(void *unused)
{
	test_loop();
	NO_TAIL_CALL();
	return NULL;
}

static PROFILED struct error *thloop(struct workload_size size)
{
	autofree pthread_t *threads = NULL;
	size_t started = 0;
	int code = 0;

	if (size.count < 1 || size.count > MAX_THREADS)
		return error__new("thloop takes 1 to %d threads", MAX_THREADS);
	threads = xcalloc(size.count, sizeof(*threads));
	while (started + 1 < size.count &&
	       !(code = pthread_create(&threads[started], NULL, thfunc, NULL)))
		started++;
	if (code)
		stopped = true;
	test_loop();
	while (started)
		pthread_join(threads[--started], NULL);
	return code ? error__system(code, "cannot start a thread") : NULL;
}

static PROFILED void leaf(void)
{
	while (running())
		continue;
}

static PROFILED void parent(void)
{
	leaf();
	NO_TAIL_CALL();
}

static PROFILED struct error *leafloop(struct workload_size size)
{
	parent();
	NO_TAIL_CALL();
	return NULL;
}

static PROFILED struct error *sqrtloop(struct workload_size size)
{
	volatile double value = 2;

	while (running())
		value = sqrt(value) + 1;
	return NULL;
}

static PROFILED void brstack_bar(void)
{
	NO_TAIL_CALL();
}

static PROFILED void brstack_foo(void)
{
	brstack_bar();
	NO_TAIL_CALL();
}

static PROFILED void brstack_bench(u64 turn)
{
	void (*volatile indirect)(void) = brstack_foo;

	if (turn % 2)
		brstack_foo();
	brstack_bar();
	indirect();
	NO_TAIL_CALL();
}

static PROFILED struct error *brstack(struct workload_size size)
{
	for (u64 turn = 0; turn < size.count; turn++)
		brstack_bench(turn);
	return NULL;
}

/* The two ends of one cache line. A first value puts it in the file's own mapping. */
static volatile struct {
	u64 first, unused[6], last;
} workload_datasym_buf1 __attribute__((aligned(64))) = { .first = 1 };

static PROFILED struct error *datasym(struct workload_size size)
{
	while (running()) {
		workload_datasym_buf1.first++;
		workload_datasym_buf1.last += workload_datasym_buf1.first;
	}
	return NULL;
}

/* A system call with an enum, for tracers. The kernel refuses these flags, so nothing changes. */
static PROFILED struct error *landlock(struct workload_size size)
{
	u64 rule[2] = { 0 };

	for (long rule_type = 1; rule_type <= 2; rule_type++)
		syscall(SYSCALL_LANDLOCK_ADD_RULE, 11L, rule_type, rule, 45L);
	return NULL;
}

static const struct builtin_workload {
	const char *name;
	struct error *(*run)(struct workload_size size);
	bool takes_seconds;
	u64 default_count; /* or 0 if it takes no count */
} workloads[] = {
	{ "noploop", noploop, true, 0 },	{ "thloop", thloop, true, 2 },
	{ "leafloop", leafloop, true, 0 },	{ "sqrtloop", sqrtloop, true, 0 },
	{ "brstack", brstack, false, 1000000 }, { "datasym", datasym, true, 0 },
	{ "landlock", landlock, false, 0 },
};

static struct error *run(const struct builtin_workload *workload, char **words)
{
	struct workload_size size = { NSEC_PER_SEC, workload->default_count };

	if (workload->takes_seconds && *words && !parse_seconds(*words++, &size.nanoseconds))
		return error__new("'%s' is not a number of seconds", words[-1]);
	if (workload->default_count && *words && !parse_u64(*words++, &size.count))
		return error__new("'%s' is not a whole number", words[-1]);
	if (*words)
		return error__new("%s has no use for '%s'", workload->name, *words);
	if (workload->takes_seconds)
		stop_after(size.nanoseconds);
	return workload->run(size);
}

struct error *workload_run_builtin(const char *name, char **words)
{
	struct suggestion nearest = { .typed = name };
	autofree char *as_typed = xasprintf("-w=%s", name);

	for (size_t i = 0; i < ARRAY_SIZE(workloads); i++) {
		if (str_equal(name, workloads[i].name))
			return run(&workloads[i], words);
		suggestion__offer(&nearest, workloads[i].name);
	}
	TRY(lacking__refuse("test", LACKS_VALUE, as_typed));
	return suggestion__error(&nearest, "workload", "see 'perf test --list-workloads'");
}

void workload_list_builtins(struct strbuf *out)
{
	for (size_t i = 0; i < ARRAY_SIZE(workloads); i++)
		strbuf__addf(out, "%s\n", workloads[i].name);
}
