#include "model/runtime/lua/lua-names.h"

#include "base/hash.h"
#include "base/text.h"

#define LONGEST_FILE_NAME 1024
#define LONGEST_EXCERPT 40
#define FIRST_BUILTIN 2

/* The longest start of at most @most bytes that does not end inside a character. */
static size_t whole_characters(const char *text, size_t length, size_t most)
{
	size_t kept = 0;

	while (kept < length) {
		size_t step = MAX(utf8_char_length(text + kept, length - kept), 1);

		if (kept + step > most)
			break;
		kept += step;
	}
	return kept;
}

static void add_hash(struct strbuf *out, const char *chunk, size_t length)
{
	strbuf__addf(out, " #%08x", (u32)hash_bytes(chunk, length));
}

static void add_source_text(struct strbuf *out, const char *source, size_t length)
{
	size_t start = 0, end;

	while (start < length && is_blank(source[start]))
		start++;
	for (end = start; end < length && source[end] != '\n' && source[end] != '\r';)
		end++;
	end = start + whole_characters(source + start, end - start, LONGEST_EXCERPT);
	strbuf__add_str(out, "[string \"");
	text_add_printable(out, source + start, end - start);
	strbuf__add_str(out, end < length ? "...\"" : "\"");
	if (end - start < length)
		add_hash(out, source, length);
	strbuf__add_char(out, ']');
}

void lua_names__add_chunk(struct strbuf *out, const char *chunk, size_t length)
{
	size_t kept;

	if (length < 2 || (*chunk != '@' && *chunk != '=')) {
		add_source_text(out, chunk, length);
		return;
	}
	kept = whole_characters(chunk + 1, length - 1, LONGEST_FILE_NAME);
	text_add_printable(out, chunk + 1, kept);
	if (kept < length - 1) {
		strbuf__add_str(out, "...");
		add_hash(out, chunk, length);
	}
}

const char *lua_names__usual_builtin(u64 id)
{
	/* LuaJIT 2.1 and Tarantool's fork agree this far. */
	// clang-format off
	static const char *const names[] = {
		"assert", "type", "next", "pairs", "ipairs_aux", "ipairs", "getmetatable",
		"setmetatable", "getfenv", "setfenv", "rawget", "rawset", "rawequal", "unpack",
		"select", "tonumber", "tostring", "error", "pcall", "xpcall", "loadfile", "load",
		"loadstring", "dofile", "gcinfo", "collectgarbage", "newproxy", "print",
		"coroutine.status", "coroutine.running", "coroutine.isyieldable",
		"coroutine.create", "coroutine.yield", "coroutine.resume", "coroutine.wrap_aux",
		"coroutine.wrap", "math.abs", "math.floor", "math.ceil", "math.sqrt",
		"math.log10", "math.exp", "math.sin", "math.cos", "math.tan", "math.asin",
		"math.acos", "math.atan", "math.sinh", "math.cosh", "math.tanh", "math.frexp",
		"math.modf", "math.log", "math.atan2", "math.pow", "math.fmod", "math.ldexp",
		"math.min", "math.max", "math.random", "math.randomseed", "bit.tobit", "bit.bnot",
		"bit.bswap", "bit.lshift", "bit.rshift", "bit.arshift", "bit.rol", "bit.ror",
		"bit.band", "bit.bor", "bit.bxor", "bit.tohex", "string.byte", "string.char",
		"string.sub", "string.rep", "string.reverse", "string.lower", "string.upper",
		"string.dump", "string.find", "string.match", "string.gmatch_aux",
		"string.gmatch", "string.gsub", "string.format", "table.maxn", "table.insert",
		"table.concat", "table.sort", "table.new", "table.clear",
	};
	// clang-format on

	return id - FIRST_BUILTIN < ARRAY_SIZE(names) ? names[id - FIRST_BUILTIN] : NULL;
}
