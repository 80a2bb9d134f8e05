/* A front for other commands: it chooses the side of KVM and the file, and passes the rest on. */
#include "base/command.h"
#include "base/options.h"
#include "base/suggest.h"
#include "base/text.h"

extern const struct command command_record, command_report, command_diff, command_buildid_list;

struct kvm_options {
	bool host, guest;
	const char *file, *kallsyms, *vmlinux;
	int verbose;
};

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

static void add_option(str_vec *words, const char *name, const char *value)
{
	if (name && value)
		vec_push(words, xasprintf("--%s=%s", name, value));
}

static int run_subcommand(const struct subcommand *sub, const struct kvm_options *kvm, char **rest)
{
	const char *side = !kvm->host ? "guest" : kvm->guest ? "both" : "host";
	autofree char *usual_file =
		xasprintf("perf.data.%s", kvm->host && kvm->guest ? "kvm" : side);
	__cleanup(str_vec__free) str_vec words = { 0 };
	autovec str_vec argv = { 0 };

	vec_push(&words, xstrdup(sub->command->name));
	add_option(&words, sub->file_option, kvm->file ? kvm->file : usual_file);
	add_option(&words, "samples-of", sub->takes_side ? side : NULL);
	add_option(&words, "guestkallsyms", sub->takes_symbols ? kvm->kallsyms : NULL);
	add_option(&words, "guestvmlinux", sub->takes_symbols ? kvm->vmlinux : NULL);
	for (int i = 0; i < kvm->verbose; i++)
		vec_push(&words, xstrdup("--verbose"));
	/* Parsing rearranges the list, so the command gets a copy of it. */
	vec_for_each(word, &words)
		vec_push(&argv, *word);
	for (; *rest; rest++)
		vec_push(&argv, *rest);
	vec_push(&argv, NULL);
	return sub->command->run((int)argv.len - 1, argv.items);
}

static struct error *find_subcommand(const char *name, const struct subcommand **found)
{
	const char *all = "give record, report, diff or buildid-list";
	struct suggestion nearest = { .typed = name };

	if (!name)
		return error__remedy(error__new("no subcommand is given"), "%s", all);
	if (str_equal(name, "top") || str_equal(name, "stat"))
		return error__new("upstream's 'perf kvm %s' is not supported", name);
	for (size_t i = 0; i < ARRAY_SIZE(subcommands); i++) {
		const char *known = subcommands[i].command->name;

		if (strlen(name) >= 3 && str_starts_with(known, name)) {
			*found = &subcommands[i];
			return NULL;
		}
		suggestion__offer(&nearest, known);
	}
	return suggestion__error(&nearest, "subcommand", all);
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
		.unsupported = "guest-code guestmodules guestmount",
		.stop_at_operand = true,
	};
	const struct subcommand *sub = subcommands;
	struct error *error;
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	error = find_subcommand(argv[0], &sub);
	if (!error && !kvm.host && !kvm.guest)
		error = error__new("--no-guest leaves nothing without --host");
	if (!error && kvm.file && !sub->file_option)
		error = error__new("diff takes its two files as arguments, not with -i or -o");
	return error ? options_usage_error(&line, error) : run_subcommand(sub, &kvm, argv + 1);
}

const struct command command_kvm = { "kvm", "Record and report on KVM guests", run_kvm };
