/* What became of a recording that was pushed, or of one request. */
#pragma once

#include "base/compiler.h"

enum push_outcome {
	PUSH_SENT,
	PUSH_EMPTY,   /* there are no samples */
	PUSH_LATER,   /* the store is away or busy, or a setting such as the token must be mended */
	PUSH_REFUSED, /* all or a part of it will never be taken, or it cannot be read */
};

struct push_result {
	enum push_outcome outcome;
	u64 retry_after_ns; /* PUSH_LATER: the least wait that the store asked for, or 0 */
	bool needs_mending; /* PUSH_LATER: only a person can help, as with a token or a certificate
			     */
	char reason[512];   /* of the last two outcomes: one printable line without secrets */
};
