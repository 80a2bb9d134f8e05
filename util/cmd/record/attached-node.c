#include "cmd/record/attached-node.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/process.h"
#include "binary/symbol/jitdump.h"
#include "binary/symbol/languages.h"
#include "capture/process-maps.h"

static bool is_node_without_names(int pid)
{
	__cleanup(process_maps__free) struct process_maps maps = { 0 };
	autoclose int map = -1;
	bool is_node = false;
	struct stat status;

	process_maps__read(&maps, pid, pid);
	vec_for_each(mmap, &maps.mappings) {
		if (jitdump__is_path(mmap->path))
			return false;
		is_node = is_node ||
			  (mmap->inode &&
			   language__of_binary(path_basename(mmap->path)) == LANGUAGE_NODE);
	}
	if (!is_node)
		return false;
	map = jit_map__open_of(pid);
	return map < 0 || fstat(map, &status) ||
	       timespec_ns(status.st_mtim) + NSEC_PER_SEC < process__start_time(pid);
}

void warn_of_attached_node(const struct record_options *options)
{
	const struct target *target = &options->target;
	autovec int_vec pids = { 0 };

	if ((!target->pids.len && !target->tids.len) ||
	    !runtime_choice__has(options->runtimes, RUNTIME_NODE))
		return;
	vec_for_each(thread, &target->threads)
		vec_push(&pids, thread->pid);
	int_vec__normalize(&pids);
	vec_for_each(pid, &pids) {
		if (!is_node_without_names(*pid))
			continue;
		log_warning("process %d is a node that writes no map, so its JavaScript functions "
			    "will have no names; %s",
			    *pid, language__facts(LANGUAGE_NODE)->to_name_functions);
		return;
	}
}
