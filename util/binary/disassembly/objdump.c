#include "binary/disassembly/objdump.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "arch/host.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "binary/symbol/dso-lookup.h"
#include "binary/symbol/elf-file.h"
#include "binary/symbol/jitdump.h"

#define LARGEST_FUNCTION (8U << 20)
#define LLVM_OBJDUMP "llvm-objdump"

struct invocation {
	str_vec arguments;
	int input; /* what it reads if no file on disk has the bytes, or -1 */
};

#define add_argument(invocation, ...) vec_push(&(invocation)->arguments, xasprintf(__VA_ARGS__))

static struct error *add_bytes(struct invocation *invocation, const void *bytes, size_t size)
{
	int code;

	invocation->input = memfd_create("code", MFD_CLOEXEC);
	code = invocation->input < 0 ? errno : write_all(invocation->input, bytes, size);
	if (code)
		return error__system(code, "cannot copy its code");
	add_argument(invocation, "/proc/self/fd/%d", STDIN_FILENO);
	return NULL;
}

/* A vdso or an unpacked module has no file, and a program may be rebuilt while it is browsed. */
static struct error *add_file(struct invocation *invocation, const struct elf_file *file)
{
	autofree char *path = file->image ? NULL : realpath(file->path, NULL);
	struct stat now;

	if (path && stat(path, &now) == 0 && is_same_file(&now, &file->status)) {
		if (timespec_ns(now.st_mtim) != timespec_ns(file->status.st_mtim))
			return error__new("%s was overwritten after it was read", path);
		vec_push(&invocation->arguments, steal(path));
		return NULL;
	}
	return add_bytes(invocation, file->bytes, file->size);
}

const struct listing_rules *listing_rules_of(const struct dso *dso)
{
	const struct isa *isa = isa__of_elf(dso->jitdump ? dso->jitdump->machine :
					    dso->binary	 ? dso->binary->header.e_machine :
							   EM_NONE);

	return isa ? &isa->assembly->listing : NULL;
}

static struct error *add_jit_code(struct invocation *invocation, const struct symbol *symbol,
				  u64 *start)
{
	const struct jitdump *dump = symbol->dso->jitdump;
	const struct listing_rules *rules = listing_rules_of(symbol->dso);

	if (!rules)
		return error__new("%s has code for ELF machine %u, which is not supported",
				  symbol->dso->path, dump->machine);
	vec_for_each(load, &dump->loads) {
		if (load->code_offset != symbol->start)
			continue;
		*start = load->address;
		add_argument(invocation, "-D");
		add_argument(invocation, "--target=binary");
		add_argument(invocation, "--architecture=%s", rules->architecture);
		add_argument(invocation, "--adjust-vma=%#llx", *start);
		return add_bytes(invocation, dump->file.bytes + load->code_offset, load->size);
	}
	return error__new("%s does not hold its code", symbol->dso->path);
}

static struct error *no_code(const struct dso *dso)
{
	switch (dso->kind) {
	case DSO_KERNEL:
		return error__remedy(error__new("the kernel's code is not at hand"),
				     "name its vmlinux with -k, or install its debug package");
	case DSO_KERNEL_CODE:
		return error__new("the kernel made this code at run time, and it was not recorded");
	case DSO_SCRIPT:
		return error__new("it is Lua code, whose instructions sysprof does not record");
	case DSO_JIT:
		return error__remedy(error__new("%s has names but no code", dso->path),
				     "have the JIT write a jitdump, as 'node --perf-prof' does");
	default:
		return error__remedy(
			error__new("no copy of %s with its code is at hand", dso->path),
			"add one with 'perf buildid-cache -a FILE'");
	}
}

static struct error *add_code(struct invocation *invocation, const struct symbol *symbol,
			      u64 *start)
{
	struct dso *dso = symbol->dso;

	if (symbol->end - symbol->start > LARGEST_FUNCTION)
		return error__new("it is larger than the limit of %u MiB", LARGEST_FUNCTION >> 20);
	if (dso->jitdump)
		return add_jit_code(invocation, symbol, start);
	if (!dso->binary || !dso->binary->has_code || !dso__link_address(dso, symbol->start, start))
		return no_code(dso);
	add_argument(invocation, "-d");
	add_argument(invocation, "--start-address=%#llx", *start);
	add_argument(invocation, "--stop-address=%#llx", *start + (symbol->end - symbol->start));
	/* Every section of a module starts at 0. */
	if (dso->binary->header.e_type == ET_REL)
		add_argument(invocation, "--section=.text");
	return add_file(invocation, dso->binary);
}

/* Its headings must be in English, and it must not fetch debug files that it does not need. */
static str_vec plain_environment(void)
{
	str_vec variables = { 0 };

	for (char **variable = environ; *variable; variable++) {
		if (!str_starts_with(*variable, "LC_ALL=") &&
		    !str_starts_with(*variable, "DEBUGINFOD_URLS="))
			vec_push(&variables, *variable);
	}
	vec_push(&variables, "LC_ALL=C");
	vec_push(&variables, NULL);
	return variables;
}

static int spawn(const struct invocation *invocation, int output, int complaints, pid_t *pid)
{
	autovec str_vec environment = plain_environment();
	char **argv = invocation->arguments.items;
	posix_spawn_file_actions_t actions;
	int code;

	posix_spawn_file_actions_init(&actions);
	if (invocation->input >= 0)
		posix_spawn_file_actions_adddup2(&actions, invocation->input, STDIN_FILENO);
	else
		posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO);
	code = posix_spawnp(pid, argv[0], &actions, NULL, argv, environment.items);
	posix_spawn_file_actions_destroy(&actions);
	return code;
}

static int read_from_start(int fd, struct strbuf *text)
{
	return lseek(fd, 0, SEEK_SET) < 0 ? errno : file_read_fd(fd, text);
}

/* As GNU's objdump says that it was built without the processor. */
static bool lacks_processor(const char *complaint)
{
	return strstr(complaint, "can't disassemble for") ||
	       strstr(complaint, "can't use supplied") ||
	       strcasestr(complaint, "format not recognized");
}

static struct error *as_missing(struct error *error)
{
	error->code = OBJDUMP_MISSING;
	return error;
}

static struct error *run(const struct invocation *invocation, struct strbuf *listing)
{
	const char *program = invocation->arguments.items[0];
	autoclose int output = memfd_create("listing", MFD_CLOEXEC);
	autoclose int complaints = memfd_create("complaints", MFD_CLOEXEC);
	STRBUF(complaint);
	int status = 0, code;
	pid_t pid = 0;

	code = output < 0 || complaints < 0 ? errno : spawn(invocation, output, complaints, &pid);
	if (code)
		return as_missing(error__system(code, "cannot run '%s'", program));
	while (waitpid(pid, &status, 0) < 0 && errno == EINTR)
		;
	read_from_start(complaints, &complaint);
	strbuf__set_len(&complaint, strcspn(strbuf__str(&complaint), "\n"));
	if (status && lacks_processor(strbuf__str(&complaint)))
		return as_missing(error__new("'%s' cannot decode this processor's code", program));
	/* For a style that it does not know, it complains and carries on without. */
	if (status || strstr(strbuf__str(&complaint), "disassembler option"))
		return error__new("%s failed%s%s", program, complaint.len ? ": " : "",
				  strbuf__str(&complaint));
	code = read_from_start(output, listing);
	return code ? error__system(code, "cannot read what %s printed", program) : NULL;
}

static void log_command(const str_vec *arguments)
{
	STRBUF(line);

	vec_for_each(argument, arguments)
		strbuf__addf(&line, " %s", *argument);
	log_debug("Executing:%s", strbuf__str(&line));
}

static struct error *list_with(const char *program, const struct symbol *symbol,
			       const struct annotate_options *options, u64 *start,
			       struct strbuf *listing)
{
	const struct listing_rules *rules = listing_rules_of(symbol->dso);
	struct invocation invocation = { .input = -1 };
	struct error *error;

	add_argument(&invocation, "%s", program);
	if (rules && rules->llvm_option && strstr(path_basename(program), LLVM_OBJDUMP))
		add_argument(&invocation, "%s", rules->llvm_option);
	add_argument(&invocation, "--wide");
	add_argument(&invocation, "--disassemble-zeroes");
	if (!symbol->dso->options->no_demangle)
		add_argument(&invocation, "--demangle");
	if (options->style)
		add_argument(&invocation, "--disassembler-options=%s", options->style);
	error = add_code(&invocation, symbol, start);
	if (!error) {
		log_command(&invocation.arguments);
		vec_push(&invocation.arguments, NULL);
		error = run(&invocation, listing);
	}
	close_descriptor(&invocation.input);
	str_vec__free(&invocation.arguments);
	return error;
}

static bool is_foreign(const struct listing_rules *rules)
{
	const struct isa *host = arch_isa();

	return rules &&
	       !(host && str_equal(host->assembly->listing.cross_objdump, rules->cross_objdump));
}

struct error *objdump__run(const struct symbol *symbol, const struct annotate_options *options,
			   u64 *start, struct strbuf *listing)
{
	const struct listing_rules *rules = listing_rules_of(symbol->dso);
	/* Some systems' own objdump knows every processor. LLVM's reads only ELF files. */
	const char *const usual[] = { is_foreign(rules) ? rules->cross_objdump : NULL, "objdump",
				      symbol->dso->jitdump ? NULL : LLVM_OBJDUMP };
	const char *const *programs = options->objdump ? &options->objdump : usual;
	struct error *first = NULL;

	for (size_t i = 0; i < (options->objdump ? 1 : ARRAY_SIZE(usual)); i++) {
		struct error *error;

		if (!programs[i])
			continue;
		error = list_with(programs[i], symbol, options, start, listing);
		if (!error || error->code != OBJDUMP_MISSING) {
			error__free(first);
			return error;
		}
		first = error__first(first, error);
	}
	return error__remedy(first, "install %s, or name an objdump with --objdump",
			     is_foreign(rules) ? rules->package : "binutils");
}
