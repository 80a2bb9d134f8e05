/* Makes the view: finds the contended lines of a recording, and ranks them. */
#pragma once

#include "analysis/c2c/c2c.h"

/* Option callbacks for the members @snoops and @keys. */
struct error *option_snoop_kind(void *snoops, const char *argument);
struct error *option_sharer_keys(void *keys, const char *argument);
/* Appends them as -c takes them, each after a comma. */
void sharer_keys__describe(u32 keys, struct strbuf *out);

/* Runs the open session. @options and it must outlive the view, which must not move. */
struct error *c2c__collect(struct c2c *c2c, struct session *session,
			   const struct c2c_options *options) __must_check;
/* Also after a failure. */
void c2c__free(struct c2c *c2c);
/* The threshold is a share of the sharer's own samples, so that a rare one has a graph too. */
struct call_tree_limits c2c__tree_limits(const struct c2c *c2c, const struct sharer *sharer);
