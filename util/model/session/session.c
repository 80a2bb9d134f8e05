/* Opening and closing a session. */
#include "model/session/session.h"

#include "base/clock.h"
#include "base/heap.h"
#include "base/process.h"
#include "base/text.h"
#include "binary/symbol/buildid-cache.h"
#include "format/data/default-path.h"
#include "format/data/piece-folder.h"
#include "format/data/tracing-data.h"
#include "model/machine/mappings.h"
#include "model/runtime/runtimes.h"
#include "model/session/whole-events.h"

/* Where the recording is from decides which files can name its samples. */
static const struct symbol_options *keep_symbol_options(const struct session *session,
							struct dso_store *store,
							const struct reader *reader)
{
	const struct feature_set *features = &reader->recording.features;
	const char *hostname = features__string(features, FEATURE_HOSTNAME);
	const char *architecture = features__string(features, FEATURE_ARCH);
	const struct evsel *first =
		evlist__at(&reader->recording.evlist, 0) ?: evlist__at(session->evlist, 0);
	struct symbol_options symbols = session->options->symbols;
	autofree char *cache_root = symbols.symfs ? xasprintf("%s/.debug", symbols.symfs) :
						    buildid_cache__default_root();
	autofree char *own_cache = NULL;
	const struct utsname *here = host_system();

	if (S_ISREG(reader->status.st_mode)) {
		symbols.recorded_at_ns = timespec_ns(reader->status.st_mtim);
		own_cache = piece__own_cache(reader->name);
	}
	symbols.cache_root = cache_root;
	symbols.own_cache = own_cache;
	symbols.os_release = features__string(features, FEATURE_OSRELEASE);
	symbols.is_from_this_host = !*hostname || str_equal(hostname, here->nodename);
	symbols.is_from_this_kernel = str_equal(symbols.os_release, here->release);
	symbols.has_chosen_clock = first && first->attr.use_clockid;
	symbols.clock = first ? first->attr.clockid : 0;
	symbols.has_32_bit_kernel =
		*architecture && !strstr(architecture, "64") && !str_equal(architecture, "s390x");
	return dso_store__keep_options(store, &symbols);
}

static void list_build_ids(struct machine *machine, const struct feature_set *features)
{
	struct cursor build_ids = features__cursor(features, FEATURE_BUILD_ID);
	struct build_id_record entry;

	while (cursor__left(&build_ids) && record__decode_build_id(&build_ids, &entry))
		machine__add_build_id(machine, &entry);
}

static void start_machine(struct session *session)
{
	const char *architecture = features__string(session->features, FEATURE_ARCH);
	struct dso_store *store = session->options->store ?: &session->own_store;
	struct cursor cpu_counts = features__cursor(session->features, FEATURE_NRCPUS);

	if (store == &session->own_store)
		dso_store__init(store);
	machine__init(&session->machine, store,
		      keep_symbol_options(session, store, &session->reader),
		      *architecture ? architecture : host_system()->machine);
	session->machine.nr_cpus = cursor__u32(&cpu_counts);
	session->dispatcher =
		(struct dispatcher){ session->evlist, &session->machine, &session->workers,
				     .totals = &session->totals.samples };
}

static void start_empty(struct session *session, const struct session_options *options)
{
	heap__expect_growth();
	memset(session, 0, sizeof(*session));
	session->options = session->selection.options = options;
	session->current = &session->reader;
	session->evlist = &session->reader.recording.evlist;
	session->features = &session->reader.recording.features;
}

struct error *session__open(struct session *session, const struct session_options *options,
			    const char *path)
{
	start_empty(session, options);
	path = path ?: default_input();
	TRY(sequence__is_needed(options, path) ?
		    sequence__open(&session->sequence, options, path, &session->reader) :
		    reader__open(&session->reader, path, options->force));
	if (!options->takes_runtimes)
		TRY(reader__refuse_sysprof(&session->reader));
	start_machine(session);
	TRY(runtime__open(&session->runtime, &session->reader, &session->machine,
			  (struct runtime_naming){ options->lua_names, options->compares_runs }));
	list_build_ids(&session->machine, session->features);
	if (session->sequence.pieces.len) {
		free(session->reader.name);
		session->reader.name = sequence__name(options, path);
	}
	evlist__make_whole(session->evlist, session->features, options);
	return selection__prepare(&session->selection, &session->reader);
}

void session__begin_piece(struct session *session, bool continues_last)
{
	struct reader *piece = session->current = &session->sequence.reader;
	struct machine *machine = &session->machine;

	machine__begin_piece(machine, keep_symbol_options(session, machine->store, piece),
			     continues_last);
	list_build_ids(machine, &piece->recording.features);
}

void session__open_live(struct session *session, const struct session_options *options,
			struct evlist *evlist, struct feature_set *features)
{
	struct recording *recording = &session->reader.recording;

	start_empty(session, options);
	session->evlist = evlist;
	session->reader.name = xstrdup("the live profile");
	session->reader.fd = -1;
	recording->features = *features;
	*features = (struct feature_set){ 0 };
	recording__complete_events(recording);
	if (recording->tracing)
		tracing_data__attach(recording->tracing, evlist);
	evlist__make_whole(evlist, session->features, options);
	start_machine(session);
}

void session__close(struct session *session)
{
	if (!session->options)
		return;
	workers__free(&session->workers);
	dispatcher__free(&session->dispatcher);
	if (session->runtime)
		session->runtime->free(session->runtime);
	machine__free(&session->machine);
	dso_store__free(&session->own_store);
	order__free(&session->queue);
	sequence__free(&session->sequence);
	reader__close(&session->reader);
	vec_free(&session->totals.samples.events);
	vec_free(&session->selection.time_ranges);
	session->options = NULL;
}
