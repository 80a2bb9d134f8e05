/* A front for other commands: it chooses the side of KVM and the file, and passes the rest on. */
#include "base/text.h"
#include "cli/options.h"
#include "cli/subcommand.h"

extern const struct command command_record, command_report, command_diff, command_buildid_list;

struct kvm_options {
	bool host, guest;
	const char *file, *kallsyms, *vmlinux;
	int verbose;
};

static const struct subcommand_names names = { "kvm", "record report diff buildid-list" };

/* In the order of their names. */
static const struct subcommand {
	const struct command *command;
	const char *file_option; /* NULL if its files are operands */
	bool takes_side, takes_symbols;
} subcommands[] = {
	{ &command_record, "output", true, false },
	{ &command_report, "input", true, true },
	{ &command_diff, NULL, true, true },
	{ &command_buildid_list, "input", false, false },
};

static bool names_input(char **words)
{
	for (; *words; words++) {
		if (str_starts_with(*words, "-i") || str_starts_with(*words, "--inp"))
			return true;
	}
	return false;
}

static int run_subcommand(const struct subcommand *sub, const struct kvm_options *kvm, char **rest)
{
	const char *side = !kvm->host ? "guest" : kvm->guest ? "both" : "host";
	autofree char *usual_file =
		xasprintf("perf.data.%s", kvm->host && kvm->guest ? "kvm" : side);
	__cleanup(str_vec__free) str_vec words = { 0 };

	if (kvm->file || sub->command == &command_record || !names_input(rest))
		words__add_option(&words, sub->file_option, kvm->file ? kvm->file : usual_file);
	words__add_option(&words, "samples-of", sub->takes_side ? side : NULL);
	words__add_option(&words, "guestkallsyms", sub->takes_symbols ? kvm->kallsyms : NULL);
	words__add_option(&words, "guestvmlinux", sub->takes_symbols ? kvm->vmlinux : NULL);
	words__add_flag(&words, "verbose", kvm->verbose);
	return command__run_with(sub->command, &words, rest);
}

static int run_kvm(int argc, char **argv)
{
	struct kvm_options kvm = { .guest = true };
	const struct option options[] = {
		OPT_FLAG(0, "guest", &kvm.guest, "take the guest's samples, as is the default"),
		OPT_FLAG(0, "host", &kvm.host, "take the host's too, or with --no-guest alone"),
		OPT_STRING('i', "input", &kvm.file, "file", "the recording to read"),
		OPT_STRING('o', "output", &kvm.file, "file", "the recording to write"),
		OPT_STRING(0, "guestkallsyms", &kvm.kallsyms, "file", "the guest's kallsyms"),
		OPT_STRING(0, "guestvmlinux", &kvm.vmlinux, "file", "the guest kernel's ELF file"),
		OPT_COUNT('v', "verbose", &kvm.verbose, "passed on to the subcommand"),
		OPT_END,
	};
	const struct command_line line = {
		.name = "kvm",
		.usage = "kvm [<options>] {record|report|diff|buildid-list} [<its options>]",
		.options = options,
		.stop_at_operand = true,
	};
	struct error *error;
	size_t chosen = 0;
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	error = subcommand__find(&names, argv[0], &chosen);
	if (!error && !kvm.host && !kvm.guest)
		error = error__new("--no-guest leaves nothing without --host");
	if (!error && kvm.file && !subcommands[chosen].file_option)
		error = error__new("diff takes its two files as arguments, not with -i or -o");
	return error ? options_usage_error(&line, error) :
		       run_subcommand(&subcommands[chosen], &kvm, argv + 1);
}

const struct command command_kvm = { "kvm", "Record and report on KVM guests", run_kvm };
