/* Runs a stream of the Lua profiler through the commands that read one. */
#include "tests/fuzz/fuzz-commands.h"

static const char *const command_lines[] = {
	"report --symfs empty --header",
	"report --symfs empty -s vmstate,pid,srcline,sym,symbol_size --inline -g folded --json",
	"script --symfs empty -F +srcline --lua-names",
	"script --symfs empty --json",
	"export --symfs empty --format folded -o /dev/null",
	"export --symfs empty --format pprof -o /dev/null",
	"export --symfs empty --format firefox -o /dev/null",
	"flamegraph --symfs empty --format svg -o /dev/null",
};

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	return fuzz_commands(command_lines, ARRAY_SIZE(command_lines), bytes, size);
}
