#include "binary/symbol/demangle.h"

#include <ctype.h>

#include "base/memory.h"
#include "base/text.h"

/* This keeps out libiberty.h, which declares some of our allocators again. */
#define LIBIBERTY_H
#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else /* as on Fedora */
#include <demangle.h>
#endif

/* Past this a name is hostile: substitutions can make it grow exponentially. */
#define LONGEST_NAME (64UL << 10)
/* libiberty's reader of D recurses without a bound. */
#define LONGEST_D_NAME 4096

typedef int demangler(const char *name, int options, demangle_callbackref callback, void *opaque);

/* libiberty calls this. Its own comes with an xmalloc, which would clash with ours. */
void *xrealloc(void *memory, size_t size);
void *xrealloc(void *memory, size_t size)
{
	return xreallocarray(memory, 1, size);
}

static void collect(const char *piece, size_t length, void *text)
{
	if (((struct strbuf *)text)->len < LONGEST_NAME)
		strbuf__add(text, piece, length);
}

static bool add_demangled(demangler *demangle, const char *name, int options, struct strbuf *out)
{
	STRBUF(text);

	if (name[0] != '_' || !demangle(name, options, collect, &text))
		return false;
	strbuf__add(out, text.data, text.len);
	return true;
}

static bool add_d_name(const char *name, struct strbuf *out)
{
	autofree char *text = str_starts_with(name, "_D") && strlen(name) <= LONGEST_D_NAME ?
				      dlang_demangle(name, DMGL_DLANG) :
				      NULL;

	if (text)
		strbuf__add_str(out, text);
	return text != NULL;
}

/* "camlList__$40_12" is "List.@_12". */
static bool add_ocaml_name(const char *name, struct strbuf *out)
{
	const char *at = str_after(name, "caml");

	if (!at || !isupper((u8)*at))
		return false;
	while (*at) {
		if (str_starts_with(at, "__")) {
			strbuf__add_char(out, '.');
			at += 2;
		} else if (*at == '$' && at[1] >= '2' && isxdigit((u8)at[1]) &&
			   isxdigit((u8)at[2])) {
			strbuf__add_char(out, (char)strtoul((char[]){ at[1], at[2], 0 }, NULL, 16));
			at += 3;
		} else {
			strbuf__add_char(out, *at++);
		}
	}
	return true;
}

/* Reads one of the JVM's type descriptors. Returns what follows it, or NULL if there is none. */
static const char *add_java_type(const char *at, struct strbuf *out)
{
	static const char letters[] = "BCDFIJSVZ";
	static const char *const primitives[] = { "byte", "char",  "double", "float",  "int",
						  "long", "short", "void",   "boolean" };
	size_t dimensions = strspn(at, "[");

	at += dimensions;
	if (*at == 'L' && strchr(at, ';')) {
		for (at++; *at != ';'; at++)
			strbuf__add_char(out, *at == '/' ? '.' : *at);
	} else if (*at && strchr(letters, *at)) {
		strbuf__add_str(out, primitives[strchr(letters, *at) - letters]);
	} else {
		return NULL;
	}
	while (dimensions--)
		strbuf__add_str(out, "[]");
	return at + 1;
}

/* A JVMTI agent writes "Lshop/Cart;add(I)V" for "shop.Cart.add(int)". */
static bool add_java_name(const char *name, struct strbuf *out)
{
	STRBUF(text);
	STRBUF(result);
	const char *method = name[0] == 'L' ? add_java_type(name, &text) : NULL;
	const char *parameters = method ? strchr(method, '(') : NULL, *at;

	if (!parameters || *method == ':')
		return false;
	strbuf__addf(&text, "%s%.*s(", *method == '<' ? "" : ".", (int)(parameters - method),
		     method);
	for (at = parameters + 1; at && *at != ')';) {
		strbuf__add_str(&text, at > parameters + 1 ? ", " : "");
		at = add_java_type(at, &text);
	}
	at = at ? add_java_type(at + 1, &result) : NULL;
	if (!at || *at)
		return false;
	strbuf__addf(out, "%s)", text.data);
	return true;
}

void demangle_name(const char *name, bool with_parameters, struct strbuf *out)
{
	int options = with_parameters ? DMGL_PARAMS | DMGL_ANSI : DMGL_NO_OPTS;
	const char *version = with_parameters && name[0] == '_' ? strchr(name, '@') : NULL;
	autofree char *unversioned = version ? xstrndup(name, (size_t)(version - name)) : NULL;

	name = version ? unversioned : name;
	/* Rust's older names are valid C++ names too, so Rust goes first. */
	if (!add_demangled(rust_demangle_callback, name, options, out) &&
	    !add_demangled(cplus_demangle_v3_callback, name, options, out) &&
	    !add_d_name(name, out) && !add_ocaml_name(name, out) && !add_java_name(name, out))
		strbuf__add_str(out, name);
	if (version)
		strbuf__add_str(out, version);
}

void demangle_signature(const char *name, struct strbuf *out)
{
	autofree char *original = xstrndup(name, strcspn(name, ".@"));

	if (!add_demangled(rust_demangle_callback, name, DMGL_VERBOSE, out) &&
	    !add_demangled(cplus_demangle_v3_callback, original,
			   DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, out))
		demangle_name(name, false, out);
}

bool may_be_ada_name(const char *name)
{
	return str_starts_with(name, "_ada_") || (islower((u8)name[0]) && strstr(name, "__"));
}

void demangle_ada_name(const char *name, struct strbuf *out)
{
	autofree char *text = ada_demangle(name, DMGL_GNAT);

	/* It puts what it cannot read between angle brackets. */
	strbuf__add_str(out, text && text[0] != '<' ? text : name);
}
