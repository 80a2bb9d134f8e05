#include "binary/symbol/languages.h"

#include <fnmatch.h>

#include "base/memory.h"

#define BINARIES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define RECORD_WITH_FP "record with --call-graph fp"
#define JAVA_FRAMES "run java with -XX:+PreserveFramePointer"
#define YJIT_PERF "run Ruby 3.3 or later with --yjit --yjit-perf"

static const struct language_facts facts[NR_LANGUAGES] = {
	[LANGUAGE_NATIVE] = {
		.to_name_functions = "make the JIT write /tmp/perf-PID.map or a jitdump",
	},
	[LANGUAGE_PYTHON] = {
		"Python", BINARIES("python", "python[0-9]*", "libpython[0-9]*"),
		.has_no_jit_by_default = true,
		.is_hidden = true,
		.to_name_functions = "record Python 3.9 to 3.14 with --call-graph auto, and add "
				     "--runtimes python if another program starts it",
	},
	[LANGUAGE_JAVA] = {
		"Java", BINARIES("libjvm.so"),
		.to_name_functions = "record with --call-graph auto, or run java with "
				     "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit",
		.to_cross_jit_code = "record with --call-graph auto, or " JAVA_FRAMES,
		.to_follow_frame_pointers = JAVA_FRAMES ", and " RECORD_WITH_FP,
	},
	[LANGUAGE_NODE] = {
		"Node", BINARIES("node", "nodejs", "node[0-9]*", "node-[0-9]*", "libnode.so*"),
		.to_name_functions = "start node under 'perf record', or with --perf-basic-prof "
				     "--interpreted-frames-native-stack",
		.to_follow_frame_pointers = RECORD_WITH_FP,
	},
	[LANGUAGE_RUBY] = {
		"Ruby", BINARIES("ruby", "ruby[0-9]*", "libruby*"),
		.has_no_jit_by_default = true,
		.to_name_functions = YJIT_PERF ", which names the methods that it compiles",
		.to_cross_jit_code = YJIT_PERF,
	},
	[LANGUAGE_PHP] = {
		"PHP", BINARIES("php", "php[0-9]*", "php-fpm*", "php-cgi*", "libphp*"),
		.has_no_jit_by_default = true,
		.to_name_functions = "run PHP 8 with its JIT on and -d opcache.jit_debug=16, which "
				     "names the functions that it compiles",
	},
	[LANGUAGE_DOTNET] = {
		".NET", BINARIES("libcoreclr.so"),
		.to_name_functions = "run it with DOTNET_PerfMapEnabled=1",
		.to_follow_frame_pointers = RECORD_WITH_FP,
	},
};

const struct language_facts *language__facts(enum language language)
{
	return &facts[language];
}

enum language language__of_binary(const char *name)
{
	/* An upgrade leaves " (deleted)" after it. */
	autofree char *bare = xstrndup(name, strcspn(name, " "));

	for (enum language language = LANGUAGE_NATIVE + 1; language < NR_LANGUAGES; language++) {
		for (const char *const *pattern = facts[language].binaries; *pattern; pattern++) {
			if (fnmatch(*pattern, bare, 0) == 0)
				return language;
		}
	}
	return LANGUAGE_NATIVE;
}
