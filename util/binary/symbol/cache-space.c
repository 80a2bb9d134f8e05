#include "binary/symbol/cache-space.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/log.h"

#define LARGE_CACHE (512ULL << 20)
#define NOTED_MARK ".noted-as-large"

static void measure_entry(const char *root, struct cache_entry *entry)
{
	autofree char *link = buildid_cache__link(root, &entry->id);
	__cleanup(str_vec__free) str_vec names = { 0 };
	struct stat link_status = { 0 }, status;

	lstat(link, &link_status);
	/* Before perf 4.8 the link led to the file itself. */
	if (directory_list(link, &names))
		vec_push(&names, xstrdup(""));
	vec_for_each(name, &names) {
		autofree char *path = xasprintf("%s%s%s", link, **name ? "/" : "", *name);

		if (stat(path, &status) || !S_ISREG(status.st_mode))
			continue;
		entry->bytes += (u64)status.st_size;
		/* Upstream's hard link has the time of the build. */
		entry->used_ns =
			MAX(entry->used_ns, timespec_ns(status.st_nlink > 1 ? link_status.st_mtim :
									      status.st_mtim));
	}
}

u64 cache_space__of_entry(const char *root, const struct build_id *id)
{
	struct cache_entry entry = { .id = *id };

	measure_entry(root, &entry);
	return entry.bytes;
}

static struct error *measure_entries(const char *root, cache_entries *entries,
				     struct cache_usage *usage)
{
	TRY(buildid_cache__list(root, entries));
	*usage = (struct cache_usage){ .entries = entries->len };
	vec_for_each(entry, entries) {
		measure_entry(root, entry);
		usage->bytes += entry->bytes;
	}
	return NULL;
}

struct error *cache_space__measure(const char *root, struct cache_usage *usage)
{
	__cleanup(cache_entries__free) cache_entries entries = { 0 };

	return measure_entries(root, &entries, usage);
}

char *cache_usage__text(struct cache_usage usage)
{
	bool in_gib = usage.bytes >> 30;

	return xasprintf("%.1f %s in %zu %s", (double)usage.bytes / (in_gib ? 0x1p30 : 0x1p20),
			 in_gib ? "GiB" : "MiB", usage.entries,
			 usage.entries == 1 ? "entry" : "entries");
}

void cache_space__note_if_large(const char *root)
{
	autofree char *mark = xasprintf("%s/" CACHE_LINK_FOLDER "/" NOTED_MARK, root);
	struct cache_usage usage = { 0 };
	autofree char *size = NULL;
	autoclose int fd = -1;

	if (access(mark, F_OK) == 0)
		return;
	error__free(cache_space__measure(root, &usage));
	if (usage.bytes < LARGE_CACHE)
		return;
	fd = open(mark, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	size = cache_usage__text(usage);
	if (fd >= 0)
		log_warning("the build-id cache %s has grown to %s, and nothing is ever deleted "
			    "unasked; trim it with 'perf buildid-cache --prune 30d'",
			    root, size);
}

static int compare_by_use(const void *a, const void *b)
{
	const struct cache_entry *x = a, *y = b;

	return COMPARE(x->used_ns, y->used_ns) ?: memcmp(&x->id, &y->id, sizeof(x->id.bytes));
}

static bool must_go(const struct pruning *pruning, const struct cache_entry *entry, u64 now_ns)
{
	const struct cache_limits *limits = &pruning->limits;
	u64 age = (now_ns - MIN(entry->used_ns, now_ns)) / NSEC_PER_SEC;

	return (limits->has_age && age >= limits->seconds) ||
	       (limits->has_size && pruning->left.bytes > limits->bytes);
}

struct error *cache_space__prune(const char *root, struct pruning *pruning)
{
	__cleanup(cache_entries__free) cache_entries entries = { 0 };
	autofree char *mark = xasprintf("%s/" CACHE_LINK_FOLDER "/" NOTED_MARK, root);
	u64 now_ns = clock_now_ns(CLOCK_REALTIME);

	TRY(measure_entries(root, &entries, &pruning->left));
	vec_sort(&entries, compare_by_use);
	vec_for_each(entry, &entries) {
		if (!must_go(pruning, entry, now_ns))
			break;
		if (!pruning->dry_run)
			TRY(buildid_cache__remove(root, &entry->id));
		pruning->left.entries--;
		pruning->left.bytes -= entry->bytes;
		pruning->removed.entries++;
		pruning->removed.bytes += entry->bytes;
		vec_push(&pruning->entries, *entry);
		entry->path = NULL;
	}
	if (pruning->dry_run)
		return NULL;
	buildid_cache__remove_unfinished(root, ABANDONED_AFTER_SECONDS);
	if (pruning->left.bytes < LARGE_CACHE)
		unlink(mark);
	return NULL;
}
