#include "cmd/agent/watched-cgroup.h"

#include <fts.h>

#include "base/file.h"
#include "base/text.h"
#include "format/event/cgroup.h"

struct error *watched_cgroup__init(struct watched_cgroup *cgroup, const char *name)
{
	*cgroup = (struct watched_cgroup){ .name = name };
	return cgroup_path(name, &cgroup->path);
}

static u64 inode_now(const struct watched_cgroup *cgroup)
{
	struct stat status;

	return stat(cgroup->path, &status) ? 0 : status.st_ino;
}

bool watched_cgroup__find(struct watched_cgroup *cgroup)
{
	cgroup->inode = inode_now(cgroup);
	return cgroup->inode;
}

bool watched_cgroup__is_gone(const struct watched_cgroup *cgroup)
{
	return inode_now(cgroup) != cgroup->inode;
}

void watched_cgroup__list_processes(const struct watched_cgroup *cgroup, int_vec *pids)
{
	FTS *tree = fts_open((char *[]){ cgroup->path, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);

	for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
		autofree char *list = entry->fts_info == FTS_D ?
					      file_read_value("%s/cgroup.procs", entry->fts_path) :
					      NULL;
		const char *line;

		for (char *rest = list; (line = text_next_line(&rest));)
			vec_push(pids, (int)strtol(line, NULL, 10));
	}
	if (tree)
		fts_close(tree);
	int_vec__normalize(pids);
}

void watched_cgroup__free(struct watched_cgroup *cgroup)
{
	free(steal(cgroup->path));
}
