/* Symbols of the kernel and its modules. */
#include "base/clock.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text-file.h"
#include "base/text.h"
#include "binary/symbol/buildid-cache.h"
#include "binary/symbol/elf-file.h"
#include "binary/symbol/loaders.h"
#include "binary/symbol/symbol-lists.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"

static const struct kernel_symbol_files *chosen_files(const struct dso *dso)
{
	return dso->is_guest ? &dso->options->guest : &dso->options->host;
}

static void note_problem(struct dso *dso, struct error *problem)
{
	dso->problem = error__first(dso->problem, problem);
}

static bool read_kallsyms(struct dso *dso, const char *path, bool is_users_choice)
{
	struct error *error;
	size_t bad_line;

	strbuf__clear(&dso->listing);
	error = text_read_file(path, &dso->listing);
	if (error) {
		if (is_users_choice)
			note_problem(dso, error);
		else
			error__free(error);
		return false;
	}
	bad_line = kallsyms__parse(dso->listing.data,
				   dso->kind == DSO_MODULE ? dso->short_name : NULL, &dso->symbols);
	if (bad_line && is_users_choice && dso->kind == DSO_KERNEL)
		note_problem(dso, error__new("%s:%zu is not of the form 'ADDRESS TYPE NAME'; such "
					     "lines are skipped",
					     path, bad_line));
	if (dso->symbols.len)
		dso->origin = 'k';
	return dso->symbols.len > 0;
}

/* KASLR moves the kernel as a whole, so one symbol's run-time address places the rest. */
static void shift_to_recording(struct dso *dso)
{
	const struct symtab_entry *reference;

	if (!dso->reference_symbol || !dso->load_address)
		return;
	reference = symtab__find_name(&dso->symbols, dso->reference_symbol);
	if (reference)
		dso->bias = reference->start - dso->load_address;
	else
		note_problem(dso,
			     error__new("the kernel's symbols lack %s, so they are used unshifted: "
					"names are wrong if the kernel was relocated",
					dso->reference_symbol));
}

/* Takes ownership of @file, which may be NULL. */
static bool use_vmlinux(struct dso *dso, struct elf_file *file, const char *path,
			bool is_users_choice)
{
	bool matches =
		file && (dso->build_id.size ? build_id__equal(&file->build_id, &dso->build_id) :
					      is_users_choice);

	if (matches && file->symtab) {
		dso->binary = file;
		dso->origin = 'v';
		dso__read_elf_symbols(dso);
		return true;
	}
	if (is_users_choice)
		note_problem(dso, error__new("%s is not used: %s", path,
					     !file   ? "it is not an ELF file" :
					     matches ? "it has no symbols" :
						       "it is not the recorded kernel"));
	elf_file__close(file);
	return false;
}

static bool read_vmlinux(struct dso *dso, const char *path, bool is_users_choice)
{
	return use_vmlinux(dso, elf_file__open(path), path, is_users_choice);
}

/* The last resort, since it is a download of hundreds of megabytes. */
static bool fetch_vmlinux(struct dso *dso)
{
	return !dso->options->ignore_vmlinux && !dso->problem &&
	       use_vmlinux(dso, dso__fetch(dso, &dso->build_id, DEBUGINFOD_DEBUG_FILE), dso->path,
			   false);
}

static bool search_vmlinux(struct dso *dso)
{
	static const char *const places[] = {
		"/boot/vmlinux-%s",
		"/usr/lib/debug/boot/vmlinux-%s",
		"/lib/modules/%s/build/vmlinux",
		"/usr/lib/debug/lib/modules/%s/vmlinux",
		"/usr/lib/debug/boot/vmlinux-%s.debug",
		"/boot/vmlinux%.0s",
		"/usr/lib/debug/boot/vmlinux%.0s",
	};
	autofree char *cached = NULL;

	if (!dso->build_id.size || dso->options->ignore_vmlinux)
		return false;
	cached = dso__cached_path(dso, &dso->build_id, CACHE_ELF);
	if (read_vmlinux(dso, cached, false))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		autofree char *place = xasprintf(places[i], dso->options->os_release);
		autofree char *path = dso__rooted_path(dso, place);

		if (read_vmlinux(dso, path, false))
			return true;
	}
	return false;
}

bool dso__is_running_kernel(const struct dso *dso)
{
	struct build_id running = build_id__of_running_kernel();

	if (dso->options->symfs)
		return false;
	if (dso->build_id.size && running.size)
		return build_id__equal(&dso->build_id, &running);
	if (*dso->options->os_release)
		return dso->options->is_from_this_kernel && dso->options->is_from_this_host;
	/* A file without features: only this boot would have put the kernel at this address. */
	return dso->reference_symbol &&
	       dso->load_address == running_kernel_address(dso->reference_symbol);
}

static bool search_kallsyms(struct dso *dso)
{
	/* The copy is the same list, and reads ten times faster. */
	if (dso->load_address) {
		autofree char *cached = dso__cached_path(dso, &dso->build_id, CACHE_KALLSYMS);

		if (read_kallsyms(dso, cached, false))
			return true;
	}
	if (!dso__is_running_kernel(dso))
		return false;
	if (read_kallsyms(dso, RUNNING_KALLSYMS, false))
		return true;
	note_problem(
		dso,
		error__remedy(
			error__new(
				RUNNING_KALLSYMS
				" hides its addresses, so kernel samples are shown as addresses"),
			"run as root, or run 'sudo sysctl kernel.kptr_restrict=0 "
			"kernel.perf_event_paranoid=1'"));
	return false;
}

static bool is_from_this_boot(const struct symbol_options *options)
{
	u64 booted = clock_now_ns(CLOCK_REALTIME) - clock_now_ns(CLOCK_BOOTTIME);

	return options->is_from_this_host &&
	       (!options->recorded_at_ns || options->recorded_at_ns > booted);
}

static bool search_symbols(struct dso *dso)
{
	if (dso->load_address)
		return search_vmlinux(dso) || search_kallsyms(dso) || fetch_vmlinux(dso);
	/* The recorder could not see where the kernel lay, and each boot puts it elsewhere. */
	return is_from_this_boot(dso->options) && search_kallsyms(dso);
}

static void note_missing_kernel(struct dso *dso)
{
	const char *guest = dso->is_guest ? "guest" : "";
	struct error *error =
		error__new("no symbols match the recorded %s%skernel%s%s, so its samples are shown "
			   "as addresses",
			   guest, *guest ? " " : "", dso->build_id.size ? " with build id " : "",
			   build_id__text(&dso->build_id).hex);

	note_problem(dso, error__remedy(error, "give --%skallsyms or --%svmlinux", guest, guest));
}

void dso__load_kernel(struct dso *dso)
{
	const struct kernel_symbol_files *files = chosen_files(dso);
	bool found;

	if (files->kallsyms)
		found = read_kallsyms(dso, files->kallsyms, true) ||
			(files->vmlinux && read_vmlinux(dso, files->vmlinux, true));
	else if (files->vmlinux)
		found = read_vmlinux(dso, files->vmlinux, true) ||
			(!dso->is_guest && search_kallsyms(dso));
	else
		found = !dso->is_guest && search_symbols(dso);
	if (found)
		shift_to_recording(dso);
	else
		note_missing_kernel(dso);
}

/* Modules are placed anew at each load, so the running list serves only one that has not moved. */
static bool is_running_module(const struct dso *dso)
{
	autofree char *name = xstrndup(dso->short_name + 1, strcspn(dso->short_name + 1, "]/"));
	autofree char *text = file_read_value("/sys/module/%s/sections/.text", name);
	struct build_id running = build_id__of_running_module(name);
	u64 address;

	if (dso->is_guest || dso->options->symfs || !dso->options->is_from_this_kernel)
		return false;
	if (dso->build_id.size && !build_id__equal(&dso->build_id, &running))
		return false;
	return text && parse_u64(text, &address) && address == dso->load_address;
}

void dso__load_module(struct dso *dso)
{
	const char *kallsyms = chosen_files(dso)->kallsyms;

	if (!kallsyms && is_running_module(dso))
		kallsyms = RUNNING_KALLSYMS;
	if (kallsyms && read_kallsyms(dso, kallsyms, false)) {
		dso->bias = dso->load_address;
		return;
	}
	dso__find_files(dso);
	dso__read_elf_symbols(dso);
}
