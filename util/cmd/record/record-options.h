/* What "perf record" was asked to do, and the attrs that follow from it. */
#pragma once

#include "binary/symbol/event-clock.h"
#include "cli/options.h"
#include "cmd/record/runtime-choice.h"
#include "cmd/record/steward.h"
#include "format/event/evlist.h"
#include "format/event/target.h"

/* The modes from CALL_GRAPH_DWARF on copy the stack. */
enum call_graph_mode {
	CALL_GRAPH_NONE,
	CALL_GRAPH_FP,
	CALL_GRAPH_LBR,
	CALL_GRAPH_DWARF,
	CALL_GRAPH_AUTO
};

#define DEFAULT_FREQUENCY 4000
/* A heap profile is of a long run, and its CPU samples would cost more than it does. */
#define FREQUENCY_BESIDE_HEAP 1000

struct call_graph_request {
	enum call_graph_mode mode;
	bool is_deferred; /* the kernel walks user frames on its way back to them */
	u32 stack_size;	  /* the bytes copied with each sample, to be unwound */
	u16 max_frames;	  /* for the kernel's own walk; 0 for its limit */
	/* From perfconfig: what -g turns on, and dwarf's size. They are 0 if it says nothing. */
	enum call_graph_mode default_mode;
	bool default_is_deferred;
	u32 default_stack_size;
};

/* What each sample holds beyond the usual. */
struct sample_request {
	bool cpu, identifier, raw, weight, transaction, cgroup;
	bool address, data_source, physical_address, data_page_size, code_page_size;
	enum tristate time, period;
	u64 user_registers, interrupt_registers; /* masks */
	u64 branches;				 /* PERF_SAMPLE_BRANCH_* */
};

enum samples_of {
	SAMPLES_OF_HOST,
	SAMPLES_OF_GUEST,
	SAMPLES_OF_BOTH
};

struct clock_request {
	bool given;
	int id;
};

/* -D. With @starts_disabled events go on and off at these times; a last "off" is the end. */
struct delay_request {
	bool starts_disabled;
	u64_vec switch_ms;
};

/* --switch-output. SIGUSR2 always switches; the limits are 0 if not given. */
struct rotation_request {
	bool given;
	u64 bytes, ns;
	u32 most_files;
};

struct threads_request {
	bool given;
	int_vec affinity; /* the CPUs that perf may run on; none for all */
};

/* What --synth chooses from. */
enum {
	SYNTHESIS_TASKS = 1,
	SYNTHESIS_MAPPINGS = 2,
	SYNTHESIS_CGROUPS = 4,
	SYNTHESIS_ALL = 7
};

struct record_options {
	const char *output;
	bool output_is_scratch;	  /* so the summary leaves out its path */
	char *const *command;	  /* or NULL */
	const int *command_stdio; /* its three standard descriptors, -1 to share ours; or NULL */
	bool ends_descendants;	  /* as in struct workload_setup */
	/* Optional: called with the command forked and held, just before it is let go. */
	struct error *(*before_start)(void *context, int pid);
	void *context;
	struct target target;
	struct runtime_choice runtimes;

	struct evlist evlist;
	u64 frequency, period; /* 0 if not given */
	struct call_graph_request call_graph;
	struct sample_request sample;
	struct clock_request clock;
	enum samples_of samples_of; /* for events without :G or :H */
	bool strict_frequency;
	bool one_group;
	u32 nr_rivals;	  /* recorders of this user that start at the same time */
	bool pins_events; /* so that other events take turns at the counters, and these do not */
	bool no_samples, thread_counts, running_time, switch_events, off_cpu, latency;
	bool namespaces;
	u32 unlisted; /* SYNTHESIS_*: what gets no records if it exists already */
	enum tristate arguments, wakers, data_maps;
	u64 off_cpu_threshold_ns;
	u64 heap_interval; /* with --heap, the mean of the bytes between two samples; else 0 */
	bool all_user, all_kernel, user_callchains, kernel_callchains;
	bool no_inherit;
	bool inherit; /* asked for, which matters where -t would turn it off */

	struct delay_request delay;
	const char *control; /* as for --control, or NULL */
	size_t ring_size;    /* in bytes; 0 if not given */
	bool no_buffering, overwrite;
	struct threads_request threads;
	int realtime_priority;

	int compression_level;
	u64 max_size; /* 0 if not given */
	struct rotation_request rotation;
	struct steward *steward; /* of the pieces, in place of @output; or NULL */
	bool timestamp_filename;
	bool no_buildid, no_buildid_cache;
	enum tristate buildid_mmap;
	bool quiet;
	int verbose;

	bool ticks_python; /* its threads are to sample themselves, through the helper */

	/* Set with the attrs: the event whose records say what is mapped where. */
	struct evsel *tracker;
	/* A dummy that runs whenever the samplers should, if they may be multiplexed; or NULL. */
	struct evsel *timekeeper;
	struct evsel *switches; /* with --off-cpu */
	struct evsel *heap_events[NR_HEAP_EVENTS];

	/* Set as the events are opened, unless a clock is given: theirs beside CLOCK_REALTIME. */
	struct clock_pair first_clock_reading;

	str_vec idle_settings; /* warnings about perfconfig, kept until -q is known */
};

/* Takes the defaults from perfconfig. Call it before parsing the command line. */
struct error *record_options__load_config(struct record_options *options) __must_check;
/* Refuses options that contradict one another. */
struct error *record_options__check(const struct record_options *options) __must_check;
/* Turns on what other options imply. */
void record_options__imply(struct record_options *options);
/* Adds the default event and the tracker where they are needed, and fills in every attr. */
struct error *record_options__configure_events(struct record_options *options) __must_check;
void record_options__free(struct record_options *options);

/* The kernel's limit for -F. */
u64 highest_sampling_frequency(void);

/* Option callbacks; the comment gives the target. */
struct error *option_frequency(void *frequency, const char *argument);	     /* u64 */
struct error *option_period(void *period, const char *argument);	     /* u64 */
struct error *option_off_cpu_threshold(void *options, const char *argument); /* record_options */
struct error *option_heap(void *interval, const char *argument);	     /* u64 */
struct error *option_ring_size(void *size, const char *argument);	     /* size_t */
struct error *option_max_size(void *size, const char *argument);	     /* u64 */
struct error *option_compression_level(void *level, const char *argument);   /* int */
struct error *option_delay(void *request, const char *argument);	     /* delay_request */
struct error *option_switch_output(void *request, const char *argument);     /* rotation_request */
struct error *option_clock(void *request, const char *argument);	     /* clock_request */
struct error *option_samples_of(void *machine, const char *argument);	     /* enum samples_of */
struct error *option_registers(void *mask, const char *argument);	     /* u64 */
struct error *option_threads(void *request, const char *argument);	     /* threads_request */
struct error *option_synthesis(void *unlisted, const char *argument);	     /* u32 */
/* For -j, and without an argument for -b. */
struct error *option_branches(void *branches, const char *argument);	   /* u64 */
struct error *option_call_graph_mode(void *request, const char *argument); /* call_graph_request */
/* For -g, which keeps a mode that was chosen before it. */
struct error *option_call_graph_on(void *request, const char *argument);
struct error *option_call_graph_off(void *request, const char *argument);
/* For a setting: the mode, and its size, that -g stands for. */
struct error *option_default_call_graph(void *request, const char *value);
/* A call graph's size in bytes, rounded up as the kernel needs it. */
struct error *option_stack_size(void *size, const char *argument); /* u32 */
