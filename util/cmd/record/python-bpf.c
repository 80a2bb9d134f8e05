#include "cmd/record/python-bpf.h"

#include <errno.h>
#include <sys/ioctl.h>

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "base/embed.h"
#include "base/log.h"
#include "base/optional-library.h"
#include "capture/diagnose.h"
#include "model/runtime/runtimes.h"

/* A walk is a fraction of its sample's size, so the samples' rings fill first. */
#define RING_SIZE (1UL << 20)

#ifdef PYTHON_BPF_FILE
EMBED_FILE(python_program, PYTHON_BPF_FILE);
#define PROGRAM python_program
#define PROGRAM_SIZE ((size_t)(python_program_end - python_program))
#else
#define PROGRAM ""
#define PROGRAM_SIZE ((size_t)0)
#endif

#define LIBBPF_FUNCTIONS(each)                                                      \
	each(libbpf_set_print) each(bpf_object__open_mem) each(bpf_object__load)    \
		each(bpf_object__close) each(bpf_object__find_program_by_name)      \
			each(bpf_object__find_map_fd_by_name) each(bpf_program__fd) \
				each(bpf_map_update_elem) each(bpf_map_delete_elem)

struct libbpf {
	LIBBPF_FUNCTIONS(LIBRARY_MEMBER)
};

struct python_bpf {
	struct libbpf library;
	struct bpf_object *object;
	int program, waker_program, programs, outputs;
	const struct evsel *sampled; /* any of the events, for its clock */

	/* These are for the rings. */
	struct evlist events;
	struct target all_cpus;
	struct counters counters;
	ring_list rings;
	struct strbuf drained;
	u64 lost;
};

static __printf(2, 0) int log_for_libbpf(enum libbpf_print_level level, const char *format,
					 va_list arguments)
{
	autofree char *text = NULL;

	if (level != LIBBPF_WARN || vasprintf(&text, format, arguments) < 0)
		return 0;
	for (char *rest = text; rest && *rest;)
		log_debug("%s", strsep(&rest, "\n"));
	return 0;
}

static struct error *load(struct python_bpf *bpf)
{
	struct libbpf *library = &bpf->library;
	const struct library_function functions[] = { LIBBPF_FUNCTIONS(LIBRARY_FUNCTION) };
	int code;

	if (!privileges_of_self().perfmon)
		return error__remedy(error__system(EPERM, "cannot use BPF"),
				     "run perf as root, or with CAP_BPF and CAP_PERFMON");
	if (!PROGRAM_SIZE)
		return error__new("this perf was built without clang, and so has no BPF program");
	TRY(optional_library__load("libbpf.so.1", "libbpf1", functions, ARRAY_SIZE(functions)));
	library->libbpf_set_print(log_for_libbpf);
	bpf->object = library->bpf_object__open_mem(PROGRAM, PROGRAM_SIZE, NULL);
	code = bpf->object ? -library->bpf_object__load(bpf->object) : errno;
	if (code)
		return error__remedy(error__system(code, "cannot load the BPF program"), "%s",
				     code == EPERM ? "it takes root, or CAP_BPF and CAP_PERFMON" :
						     "it needs Linux 5.8 with BTF; -v says more");
	bpf->program = library->bpf_program__fd(
		library->bpf_object__find_program_by_name(bpf->object, "python_frames"));
	bpf->waker_program = library->bpf_program__fd(
		library->bpf_object__find_program_by_name(bpf->object, "python_waker_frames"));
	bpf->programs = library->bpf_object__find_map_fd_by_name(bpf->object, "programs");
	bpf->outputs = library->bpf_object__find_map_fd_by_name(bpf->object, "outputs");
	return NULL;
}

struct error *python_bpf__load(struct python_bpf **bpf)
{
	struct error *error = load(*bpf = xcalloc(1, sizeof(**bpf)));

	if (error)
		python_bpf__free(steal(*bpf));
	return error;
}

/* Tracepoints and probes take programs of other kinds. */
struct error *python_bpf__attach(struct python_bpf *bpf, const struct counters *counters)
{
	evlist__for_each(evsel, counters->evlist) {
		if (!evsel->is_unwound_early || evsel->heap_event)
			continue;
		if (evsel->attr.type == PERF_TYPE_TRACEPOINT)
			continue;
		bpf->sampled = evsel;
		for (size_t slot = 0; slot < counters__per_event(counters); slot++) {
			int fd = counters__of(counters, evsel)[slot];

			if (fd >= 0 && ioctl(fd, PERF_EVENT_IOC_SET_BPF, bpf->program))
				return error__system(errno, "cannot attach BPF to '%s'",
						     evsel__name(evsel));
		}
	}
	return bpf->sampled ? NULL : error__new("the samples of tracepoints cannot have them");
}

/* The kernel keeps one list of programs for a tracepoint, so one descriptor serves all. */
struct error *python_bpf__attach_to_wakers(struct python_bpf *bpf, const struct counters *wakers)
{
	vec_for_each(fd, &wakers->fds) {
		if (*fd < 0)
			continue;
		if (ioctl(*fd, PERF_EVENT_IOC_SET_BPF, bpf->waker_program))
			return error__system(errno, "wakers have no Python frames");
		break;
	}
	return NULL;
}

/* They get only what our programs write, which is only of the targets. */
struct error *python_bpf__open_rings(struct python_bpf *bpf)
{
	const struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					      .size = ATTR_SIZE,
					      .config = PERF_COUNT_SW_BPF_OUTPUT,
					      .sample_period = 1,
					      .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
							     PERF_SAMPLE_RAW,
					      .use_clockid = bpf->sampled->attr.use_clockid,
					      .clockid = bpf->sampled->attr.clockid };

	evlist__add(&bpf->events, &attr, "bpf-output");
	bpf->all_cpus.all_cpus = true;
	TRY(target__resolve(&bpf->all_cpus, 0));
	TRY(counters__open(&bpf->counters, &bpf->events, &bpf->all_cpus, COUNTERS_SAMPLE));
	TRY(rings__map(&bpf->rings, &bpf->counters, RING_SIZE, true));
	for (size_t slot = 0; slot < counters__per_event(&bpf->counters); slot++) {
		int cpu = counters__cpu(&bpf->counters, slot), fd = bpf->counters.fds.items[slot];

		if (fd >= 0 && bpf->library.bpf_map_update_elem(bpf->outputs, &cpu, &fd, BPF_ANY))
			return error__system(errno, "cannot give the BPF program its buffers");
	}
	return NULL;
}

struct error *python_bpf__watch(struct python_bpf *bpf, struct program_key key,
				const struct python_process *process)
{
	if (!evlist__count(&bpf->events))
		TRY(python_bpf__open_rings(bpf));
	if (bpf->library.bpf_map_update_elem(bpf->programs, &key, process, BPF_ANY))
		return error__system(errno, "cannot tell the BPF program of it");
	return NULL;
}

void python_bpf__unwatch(struct python_bpf *bpf, struct program_key key)
{
	bpf->library.bpf_map_delete_elem(bpf->programs, &key);
}

static void add_note(const struct sample *output, struct strbuf *notes)
{
	const u8 *walk = output->details->raw;
	u64 sample_time, size;

	if (output->details->raw_size < PYTHON_WALK_HEADER_SIZE)
		return;
	sample_time = load_u64(walk + offsetof(struct python_walk, sample_time));
	size = PYTHON_WALK_HEADER_SIZE + load_u32(walk + offsetof(struct python_walk, used));
	runtime_note__add(
		notes,
		(struct runtime_note){ .runtime = LIVE_PYTHON,
				       .time = sample_time ? sample_time - 1 : output->time,
				       .pid = output->pid,
				       .tid = output->tid },
		walk, MIN(size, output->details->raw_size));
}

void python_bpf__drain(struct python_bpf *bpf, struct strbuf *notes)
{
	struct sample_details details;
	struct sample output;
	struct loss loss;

	strbuf__clear(&bpf->drained);
	rings__drain(&bpf->rings, &bpf->drained);
	records__for_each(record, &bpf->drained, 0) {
		if (loss__decode(record, &loss))
			bpf->lost += loss.count;
		else if (record->type == PERF_RECORD_SAMPLE &&
			 sample__decode(&evlist__at(&bpf->events, 0)->layout, record, &output,
					&details))
			add_note(&output, notes);
	}
}

u64 python_bpf__lost(const struct python_bpf *bpf)
{
	return bpf->lost;
}

void python_bpf__free(struct python_bpf *bpf)
{
	if (!bpf)
		return;
	if (bpf->object)
		bpf->library.bpf_object__close(bpf->object);
	rings__unmap(&bpf->rings);
	counters__close(&bpf->counters);
	target__free(&bpf->all_cpus);
	evlist__free(&bpf->events);
	strbuf__free(&bpf->drained);
	free(bpf);
}
