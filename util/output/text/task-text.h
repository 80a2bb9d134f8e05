/* The text of report --tasks and --mmaps. */
#pragma once

#include "analysis/tasks/task-tree.h"

/* The session's filter on threads and commands chooses the lines. */
void task_tree__print(struct output *out, const struct task_tree *tree,
		      const struct session *session);
