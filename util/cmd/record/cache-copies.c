#include "cmd/record/cache-copies.h"

#include "base/file.h"
#include "binary/symbol/buildid-cache.h"
#include "capture/priority.h"

/* A distribution's list is about half of this. */
#define LONG_KALLSYMS (16UL << 20)

struct copy_job {
	struct job job;
	struct cache_copies *copies;
	char *path;
	struct build_id id;
	int fd; /* -1 for kallsyms */
	bool was_needed;
	struct error *error;
};

static struct error *copy_kallsyms(const struct copy_job *copy)
{
	STRBUF(list);

	TRY(file_read("/proc/kallsyms", &list));
	return buildid_cache__add_bytes(copy->copies->root, copy->path, &copy->id, CACHE_KALLSYMS,
					list.data, list.len);
}

static struct error *copy_binary(struct copy_job *copy, int fd)
{
	autoelf struct elf_file *file = elf_file__from_fd(fd, copy->path);

	copy->was_needed = buildid_cache__wants(copy->copies->root, &copy->id, CACHE_ELF, file);
	return copy->was_needed ? buildid_cache__add_file(copy->copies->root, copy->path, &copy->id,
							  CACHE_ELF, fd) :
				  NULL;
}

static void run_copy(struct job *job)
{
	struct copy_job *copy = container_of(job, struct copy_job, job);
	autoclose int fd = steal_fd(&copy->fd);

	priority__give_up_in_helper();
	copy->error = fd >= 0 ? copy_binary(copy, fd) : copy_kallsyms(copy);
	copy->copies->nr_under_way--;
}

static void start_copy(struct cache_copies *copies, const char *path, const struct build_id *id,
		       int fd)
{
	struct copy_job *copy = xmalloc(sizeof(*copy));

	*copy = (struct copy_job){
		{ .run = run_copy }, copies, xstrdup(path), *id, fd, true, NULL
	};
	intern__add(&copies->ids, id->bytes, sizeof(id->bytes));
	vec_push(&copies->jobs, copy);
	copies->nr_under_way++;
	pool__submit(copies->pool, &copy->job);
}

void cache_copies__init(struct cache_copies *copies, bool use_cache, struct steward *steward)
{
	*copies = (struct cache_copies){ .steward = steward, .pool = pool__new(1) };
	if (use_cache)
		copies->root =
			steward ? xstrdup(steward->cache_root) : buildid_cache__default_root();
	if (copies->root)
		buildid_cache__make_private(copies->root);
}

bool cache_copies__need(struct cache_copies *copies, const char *path, const struct build_id *id,
			u64 bytes)
{
	return copies->root &&
	       (!copies->steward || copies->steward->admits(copies->steward, id, path, bytes));
}

void cache_copies__add_binary(struct cache_copies *copies, const char *path,
			      const struct build_id *id, int fd)
{
	struct stat status;

	if (intern__find(&copies->ids, id->bytes, sizeof(id->bytes)) == NO_ID &&
	    fstat(fd, &status) == 0 && cache_copies__need(copies, path, id, (u64)status.st_size))
		start_copy(copies, path, id, fd);
	else
		close(fd);
}

void cache_copies__add_kallsyms(struct cache_copies *copies, const char *name,
				const struct build_id *id)
{
	if (cache_copies__need(copies, name, id, LONG_KALLSYMS) &&
	    !buildid_cache__renew(copies->root, id, CACHE_KALLSYMS))
		start_copy(copies, name, id, -1);
}

void cache_copies__add_bytes(struct cache_copies *copies, const char *path,
			     const struct build_id *id, const char *kind, const void *bytes,
			     size_t size)
{
	if (!cache_copies__need(copies, path, id, size) ||
	    buildid_cache__renew(copies->root, id, kind))
		return;
	copies->has_grown = true;
	copies->failure =
		error__first(copies->failure,
			     buildid_cache__add_bytes(copies->root, path, id, kind, bytes, size));
}

/* Each piece tries again. */
static void warn_once(struct cache_copies *copies)
{
	bool has_failed = copies->failure;

	if (has_failed && !copies->steward->has_told_of_copies)
		error__warn(
			error__remedy(steal(copies->failure),
				      "until that is mended, pieces need the original binaries"));
	if (has_failed || copies->has_grown)
		copies->steward->has_told_of_copies = has_failed;
}

void cache_copies__finish(struct cache_copies *copies)
{
	vec_for_each(copy, &copies->jobs) {
		pool__wait(copies->pool, &(*copy)->job);
		copies->has_grown |= (*copy)->was_needed;
		copies->failure = error__first(copies->failure, steal((*copy)->error));
	}
	if (copies->steward)
		warn_once(copies);
	else if (copies->failure)
		error__warn(error__remedy(steal(copies->failure),
					  "the recording is whole, but needs the original "
					  "binaries; -N turns the cache off"));
}

void cache_copies__free(struct cache_copies *copies)
{
	pool__free(steal(copies->pool));
	vec_for_each(copy, &copies->jobs) {
		close_descriptor(&(*copy)->fd);
		error__free((*copy)->error);
		free((*copy)->path);
		free(*copy);
	}
	vec_free(&copies->jobs);
	intern__free(&copies->ids);
	error__free(steal(copies->failure));
	free(steal(copies->root));
}
