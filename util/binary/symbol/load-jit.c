/* Symbols of JIT code, from perf-PID.map and jitdump files. */
#include <errno.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "binary/symbol/buildid-cache.h"
#include "binary/symbol/file-id.h"
#include "binary/symbol/jitdump.h"
#include "binary/symbol/loaders.h"
#include "binary/symbol/overloads.h"
#include "binary/symbol/symbol-lists.h"

/* After the recording, a map that nothing ties to its process is believed for so long. */
#define LONGEST_MAP_DELAY_NS (3600 * NSEC_PER_SEC)

static int open_cached(const struct dso *dso, const char *kind)
{
	autofree char *path = dso__cached_path(dso, &dso->file_id, kind);

	return file_open_regular(path, NULL);
}

/* Another machine's process ids say nothing about the files here. */
static int open_original(const struct dso *dso, bool is_map)
{
	autofree char *path = dso__rooted_path(dso, dso->path);
	autofree char *inside = xasprintf("/proc/%d/root%s", dso->pid, dso->path);
	int fd;

	errno = ENOENT;
	if (dso->options->symfs)
		return file_open_regular(path, NULL);
	if (!dso->options->is_from_this_host)
		return -1;
	if (is_map)
		return jit_map__open_of(dso->pid);
	fd = file_open_regular(inside, NULL);
	return fd >= 0 ? fd : file_open_regular(path, NULL);
}

static void note_missing_map(struct dso *dso, const char *why)
{
	dso->problem = error__remedy(
		error__new("%s %s, so the JIT code of process %d is shown as addresses", dso->path,
			   why, dso->pid),
		"%s",
		dso->file_id.size && !file_id__is_lost(&dso->file_id) ?
			"run 'perf archive' where it was recorded" :
			language__facts(dso->language)->to_name_functions);
}

/* A map does not say whose it is, and process ids are used again. */
static bool is_by_recorded_process(const struct dso *dso, u64 written)
{
	u64 recorded = dso->options->recorded_at_ns ?: clock_now_ns(CLOCK_REALTIME);
	u64 started = process__start_time(dso->pid);

	return started ? started <= MIN(recorded, written) :
			 written <= recorded + LONGEST_MAP_DELAY_NS;
}

/* Whether the process went on to write this map, after the recorder took what was there. */
static bool is_later_map(const struct dso *dso, int fd, int cached)
{
	u64 taken = dso->options->recorded_at_ns;
	struct stat status;

	if (cached >= 0 && fstat(cached, &status) == 0)
		taken = MIN(taken ?: ~0ULL, timespec_ns(status.st_mtim));
	return taken && fstat(fd, &status) == 0 && timespec_ns(status.st_mtim) >= taken &&
	       is_by_recorded_process(dso, timespec_ns(status.st_mtim));
}

/* A JIT that writes its map anew leaves out code that it has dropped, so the copy comes first. */
static void add_later_map(struct dso *dso, int cached)
{
	autoclose int fd = dso->options->symfs ? -1 : open_original(dso, true);
	STRBUF(later);

	if (fd < 0 || !is_later_map(dso, fd, cached) || file_read_fd(fd, &later))
		return;
	if (str_starts_with(strbuf__str(&later), strbuf__str(&dso->listing)))
		strbuf__clear(&dso->listing);
	else
		strbuf__add_char(&dso->listing, '\n');
	strbuf__add(&dso->listing, later.data, later.len);
}

/* Fills dso->listing. Returns why it cannot, as in "PATH is missing"; or NULL. */
static const char *read_map(struct dso *dso)
{
	autoclose int cached = open_cached(dso, CACHE_JIT_MAP);
	autoclose int fd = cached < 0 ? open_original(dso, true) : -1;
	int code = cached < 0 && fd < 0 ? errno : file_read_fd(MAX(cached, fd), &dso->listing);
	bool was_stale = file_id__is_lost(&dso->file_id);
	struct build_id id;

	if (code && !was_stale)
		return code == ENOENT ? "is missing" :
		       code == ELOOP  ? "is a symbolic link" :
					"cannot be read";
	if (cached >= 0) {
		add_later_map(dso, cached);
		return NULL;
	}
	id = file_id__of(dso->listing.data, dso->listing.len);
	if (!code && (!dso->file_id.size || dso->options->symfs ||
		      build_id__equal(&id, &dso->file_id) || is_later_map(dso, fd, -1)))
		return NULL;
	return was_stale ? "was left by an earlier process" : "has changed since the recording";
}

static void load_map(struct dso *dso)
{
	const char *why = read_map(dso);

	if (!why)
		jit_map__parse(dso->listing.data, &dso->symbols);
	if (dso->symbols.len)
		dso->origin = 'j';
	else
		note_missing_map(dso, why ?: "has no line of the form 'START SIZE NAME'");
}

/* Code that moves is listed again, and must not shift the entries after it. */
static void drop_repeats(symtab *table)
{
	size_t kept = 0;

	vec_for_each(entry, table) {
		if (!kept || table->items[kept - 1].start != entry->start)
			table->items[kept++] = *entry;
	}
	table->len = kept;
}

void dso__load_jit(struct dso *dso)
{
	if (dso__has_jit_map(dso)) {
		load_map(dso);
		return;
	}
	dso->origin = 'j';
	if (!dso->jitdump)
		return;
	vec_for_each(load, &dso->jitdump->loads)
		vec_push(&dso->symbols,
			 { .start = load->code_offset, .name = load->name, .size = load->size });
	symtab__sort(&dso->symbols);
	drop_repeats(&dso->symbols);
}

/* The recorder leaves two readings of both clocks beside its copy of the file. */
static bool convert_by_readings(const struct dso *dso, struct jitdump *dump)
{
	autoclose int fd = dso->options->has_chosen_clock ? -1 : open_cached(dso, CACHE_JIT_CLOCK);
	struct clock_pair first, last;
	STRBUF(text);

	if (fd < 0 || file_read_fd(fd, &text) || !clock_pairs__parse(text.data, &first, &last))
		return false;
	jitdump__convert_times(dump, first, last);
	return true;
}

/* Returns false if nothing ties the JIT's clock to the recording's. */
static bool convert_times(const struct dso *dso, struct jitdump *dump)
{
	/*
	 * A JIT maps the file as it starts it. Taking the two for one moment puts the code there a
	 * little early, when nothing runs at its address.
	 */
	struct clock_pair start = { dso->mapped_at, dump->start_time };
	const struct symbol_options *options = dso->options;

	if (!dump->has_monotonic_times)
		return false;
	if ((options->has_chosen_clock && options->clock == CLOCK_MONOTONIC) ||
	    convert_by_readings(dso, dump))
		return true;
	if (dso->mapped_at)
		jitdump__convert_times(dump, start, start);
	return dso->mapped_at != 0;
}

static struct error *read_jitdump(const struct dso *dso, struct jitdump *dump)
{
	autoclose int fd = open_cached(dso, CACHE_JITDUMP);
	struct stat status;

	if (fd >= 0)
		return jitdump__read(dump, fd);
	errno = ENOENT;
	fd = file_id__is_lost(&dso->file_id) && !dso->options->symfs ? -1 :
								       open_original(dso, false);
	if (fd < 0)
		return error__new("it %s", errno == ENOENT ? "is missing" : "cannot be read");
	if (!dso->options->symfs && fstat(fd, &status) == 0 && dso__was_replaced(dso, fd, &status))
		return error__new("it has changed since the recording");
	return jitdump__read(dump, fd);
}

struct error *dso__open_jitdump(struct dso *dso)
{
	struct jitdump *dump = xcalloc(1, sizeof(*dump));
	struct error *error = read_jitdump(dso, dump);

	if (error) {
		jitdump__free(dump);
		free(dump);
		return error__remedy(
			error__context(error, "%s does not name the JIT code of process %d",
				       dso->path, dso->pid),
			"put the file back, or run 'perf archive' where it was recorded");
	}
	dso->jitdump = dump;
	if (convert_times(dso, dump))
		return NULL;
	vec_for_each(load, &dump->loads)
		load->time = 0;
	if (jitdump__reuses_addresses(dump))
		dso->problem = error__remedy(
			error__new("%s is on another clock than the samples, so code at a reused "
				   "address has the last name given to it",
				   dso->path),
			"record with -k mono");
	return NULL;
}

static bool has_longer_jitdump(const struct dso *dso)
{
	autoclose int fd = open_original(dso, false);
	struct stat status;

	return fd >= 0 && fstat(fd, &status) == 0 &&
	       (size_t)status.st_size > (dso->jitdump ? dso->jitdump->file.size : 0);
}

bool dso__reread_jitdump(struct dso *dso)
{
	struct jitdump *earlier = dso->jitdump;

	if (!has_longer_jitdump(dso))
		return false;
	if (dso__was_requested(dso))
		pool__wait(dso->commons->pool, &dso->loading);
	error__free(steal(dso->problem));
	error__free(dso__open_jitdump(dso));
	if (dso->jitdump == earlier)
		return false;
	/* Both point into the earlier reading. Functions keep their offsets in the file. */
	overloads__free(steal(dso->overloads));
	dso->symbols.len = 0;
	if (dso__was_requested(dso))
		dso__load_jit(dso);
	if (earlier)
		jitdump__free(earlier);
	free(earlier);
	return true;
}
