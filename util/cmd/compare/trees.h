/*
 * The two trees that --git builds and measures, in a temporary folder. The new one is a copy of the
 * working tree, so that neither a build nor a benchmark can change that.
 */
#pragma once

#include "analysis/regress/runs.h"
#include "base/strbuf.h"

struct worktree {
	char *repository, *path;
};

/* Set the first two members, and leave the rest zero. */
struct trees {
	const char *build; /* or NULL */
	bool is_quiet;
	char *base;		     /* the commit of the old side */
	char *directories[NR_SIDES]; /* in each tree, the like of the present one */
	struct strbuf last_words;    /* of a build that failed, as lines to show */

	/* Private. */
	char *source, *root;
	VEC(struct worktree) worktrees[NR_SIDES]; /* of submodules too */
};

/* Finds the repository and the revision. Close it even if this fails. */
struct error *trees__open(struct trees *trees, const char *revision) __must_check;
/* Replaces a side by a commit, or for NULL by the working tree, and builds it. */
struct error *trees__build(struct trees *trees, enum side side, const char *commit) __must_check;
/* Runs git in the user's repository. The arguments end in NULL. @output may be NULL. */
struct error *trees__ask_git(const struct trees *trees, struct strbuf *output, ...) __must_check;
void trees__close(struct trees *trees);
