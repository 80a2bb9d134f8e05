#include "cli/features.h"

#include <strings.h>

/* A feature is present if what it gives users works here, with whatever library. */
const struct build_feature build_features[] = {
	{ "dwarf", "HAVE_LIBDW_SUPPORT", true },
	{ "libelf", "HAVE_LIBELF_SUPPORT", true },
	{ "libtraceevent", "HAVE_LIBTRACEEVENT", true },
	{ "zlib", "HAVE_ZLIB_SUPPORT", true },
	{ "lzma", "HAVE_LZMA_SUPPORT", true },
	{ "zstd", "HAVE_ZSTD_SUPPORT", true },
	{ "aio", "HAVE_AIO_SUPPORT", true },
	{ "libslang", "HAVE_SLANG_SUPPORT", true },
	{ "libperl", "HAVE_LIBPERL_SUPPORT", false },
	{ "libpython", "HAVE_LIBPYTHON_SUPPORT", true },
	{ "bpf", "HAVE_LIBBPF_SUPPORT", false },
	{ "debuginfod", "HAVE_DEBUGINFOD_SUPPORT", true },
	{ "libpfm4", "HAVE_LIBPFM", true },
	{ "dwarf_getlocations", "HAVE_LIBDW_SUPPORT", true },
	{ "dwarf-unwind", "HAVE_DWARF_UNWIND_SUPPORT", true },
	{ "libdw-dwarf-unwind", "HAVE_LIBDW_SUPPORT", true },
	{ "babeltrace2-ctf-writer", "HAVE_BABELTRACE2_CTF_WRITER_SUPPORT", false },
	{ "bpf_skeletons", "HAVE_BPF_SKEL", false },
	{ "libbfd", "HAVE_LIBBFD_SUPPORT", false },
	{ "libbpf-strings", "HAVE_LIBBPF_STRINGS_SUPPORT", false },
	{ "libcapstone", "HAVE_LIBCAPSTONE_SUPPORT", false },
	{ "libLLVM", "HAVE_LIBLLVM_SUPPORT", false },
	{ "libnuma", "HAVE_LIBNUMA_SUPPORT", false },
	{ "libopencsd", "HAVE_CSTRACE_SUPPORT", false },
	{ "libunwind", "HAVE_LIBUNWIND_SUPPORT", false },
	{ "numa_num_possible_cpus", "HAVE_LIBNUMA_SUPPORT", false },
	{ "rust", "HAVE_RUST_SUPPORT", false },
	{ 0 },
};

const struct build_feature *build_feature__find(const char *name)
{
	for (const struct build_feature *feature = build_features; feature->name; feature++) {
		if (strcasecmp(name, feature->name) == 0 || strcasecmp(name, feature->macro) == 0)
			return feature;
	}
	return NULL;
}

void build_feature__format(const struct build_feature *feature, struct strbuf *out)
{
	strbuf__addf(out, "%22s: [ %-3s ]\n", feature->name, feature->present ? "on" : "OFF");
}
