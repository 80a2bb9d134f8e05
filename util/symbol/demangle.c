#include "symbol/demangle.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

/* Past this a name is hostile: substitutions can make it grow exponentially. */
#define LONGEST_NAME (64UL << 10)

static void collect(const char *piece, size_t length, void *text)
{
	if (((struct strbuf *)text)->len < LONGEST_NAME)
		strbuf__add(text, piece, length);
}

void demangle_name(const char *name, bool with_parameters, struct strbuf *out)
{
	int options = with_parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;
	STRBUF(rust);
	STRBUF(cplusplus);

	/* Rust's older names are valid C++ names too, so Rust goes first. */
	if (name[0] == '_' && rust_demangle_callback(name, options, collect, &rust))
		strbuf__add(out, rust.data, rust.len);
	else if (name[0] == '_' && cplus_demangle_v3_callback(name, options, collect, &cplusplus))
		strbuf__add(out, cplusplus.data, cplusplus.len);
	else
		strbuf__add_str(out, name);
}
