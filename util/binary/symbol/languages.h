/* The runtimes that are known by their binaries, and what to advise their users. */
#pragma once

#include "base/compiler.h"

enum language {
	LANGUAGE_NATIVE,
	LANGUAGE_PYTHON,
	LANGUAGE_JAVA,
	LANGUAGE_NODE,
	LANGUAGE_RUBY,
	LANGUAGE_PHP,
	LANGUAGE_DOTNET,
	NR_LANGUAGES
};

/* Each remedy is NULL if there is none. */
struct language_facts {
	const char *name;
	const char *const *binaries; /* patterns for the runtime's file name, up to a NULL */
	bool has_no_jit_by_default;  /* so its stacks hold only the interpreter's functions */
	bool is_hidden;		     /* from stacks that have the program's own functions */
	const char *to_name_functions;
	const char *to_cross_jit_code;
	const char *to_follow_frame_pointers;
};

const struct language_facts *language__facts(enum language language);
/* The language whose runtime a file is, by its name without the folder. */
enum language language__of_binary(const char *name);
