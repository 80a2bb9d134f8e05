/* The functions of the kernel: from its vmlinux if one is at hand, else from /proc/kallsyms. */
#include <errno.h>

#include "base/file.h"
#include "base/process.h"
#include "base/suggest.h"
#include "base/text.h"
#include "binary/symbol/symbol-lists.h"
#include "cmd/probe/image.h"

/* Cuts up "ADDRESS TYPE NAME\t[MODULE]". Returns false unless it is a function. */
static bool parse_function(char *text, struct image_function *function)
{
	struct kallsyms_line line;

	if (!parse_kallsyms_line(text, &line) || !strchr("tTwW", line.type))
		return false;
	*function = (struct image_function){ .address = line.address, .name = line.name };
	if (*line.module == '[') {
		*strchrnul(line.module, ']') = '\0';
		function->module = line.module + 1;
	}
	/* These label the padding before each function, and where code and data begin. */
	return !strchr(line.name, '$') && !str_starts_with(line.name, "__pfx_") &&
	       !str_starts_with(line.name, "__cfi_");
}

static void measure_functions(struct probe_image *image)
{
	for (size_t i = image->functions.len; i-- > 1;) {
		struct image_function *next = &image->functions.items[i], *function = next - 1;

		/* Only the kernel's own are listed in order. */
		if (!function->module && !next->module && next->address >= function->address)
			function->size = next->address - function->address ?: next->size;
	}
}

static struct error *read_kallsyms(struct probe_image *image)
{
	char *rest, *line;

	TRY(file_read("/proc/kallsyms", &image->kallsyms));
	for (rest = image->kallsyms.data; rest && (line = text_next_line(&rest));) {
		struct image_function function = { 0 };

		if (!parse_function(line, &function))
			continue;
		if (str_equal(function.name, "_text") || str_equal(function.name, "_stext")) {
			if (!image->text_symbol || str_equal(function.name, "_text")) {
				image->text_symbol = function.name;
				image->text_start = function.address;
			}
		} else if (!image->module ||
			   (function.module && str_equal(function.module, image->module))) {
			vec_push(&image->functions, function);
		}
	}
	measure_functions(image);
	return NULL;
}

static struct error *module_is_not_loaded(const char *name)
{
	__cleanup(str_vec__free) str_vec modules = { 0 };
	struct suggestion nearest = { .typed = name };

	(void)directory_list("/sys/module", &modules);
	if (str_vec__contains(&modules, name))
		return error__remedy(error__new("the module '%s' is built into the kernel", name),
				     "leave out -m");
	vec_for_each(module, &modules)
		suggestion__offer(&nearest, *module);
	return suggestion__error(&nearest, "module", "load it, or give the path of its .ko file");
}

static struct error *open_module(struct probe_image *image, const char *typed)
{
	char *name = arena__strdup(&image->storage, path_basename(typed));
	char *extension = strstr(name, ".ko");
	autoelf struct elf_file *file = NULL;

	if (extension)
		*extension = '\0';
	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	image->label = image->module = name;
	if (!extension && !strchr(typed, '/')) {
		TRY(read_kallsyms(image));
		return image->functions.len ? NULL : module_is_not_loaded(name);
	}
	file = elf_file__open_module(typed);
	if (!file)
		return error__system(errno, "cannot read the module %s", typed);
	probe_image__add_functions(image, file);
	vec_for_each(function, &image->functions)
		function->name = arena__strdup(&image->storage, function->name);
	return NULL;
}

static struct error *find_vmlinux(struct probe_image *image, const struct image_options *options)
{
	struct symbol_options *search = &image->symbol_options;
	const struct symtab_entry *start, *end;
	struct dso *dso;

	search->os_release = arena__strdup(&image->storage, host_system()->release);
	search->host.vmlinux = options->vmlinux;
	search->no_debuginfod = !options->needs_debug_info;
	/* Under a root of any name, the search does not settle for /proc/kallsyms. */
	search->symfs = "";
	dso = image->dso = dso_store__add(&image->store, NULL, DSO_KERNEL, "[kernel.kallsyms]",
					  "kernel", search);
	if (!options->vmlinux || !options->may_be_offline)
		dso->build_id = build_id__of_running_kernel();
	dso->load_address = UINT64_MAX; /* any will do: places are relative to its text */
	dso->is_named_elsewhere = true;
	dso__load(dso);
	image->text_symbol = dso->build_id.size ? running_kernel_text().symbol : "_text";
	start = dso->binary ? symtab__find_name(&dso->symbols, image->text_symbol) : NULL;
	end = start ? symtab__find_name(&dso->symbols, "_etext") : NULL;
	if (end) {
		image->text_start = start->start;
		image->text_end = end->start;
		return NULL;
	}
	image->dso = NULL;
	image->text_symbol = NULL;
	if (!options->vmlinux)
		return NULL;
	return error__new("%s is not %s vmlinux with symbols", options->vmlinux,
			  options->may_be_offline ? "a" : "the running kernel's");
}

struct error *probe_image__open_kernel(struct probe_image **opened, const char *module,
				       const struct image_options *options)
{
	struct probe_image *image = *opened = probe_image__new(PROBE_KERNEL);

	if (module)
		return open_module(image, module);
	image->label = "the kernel";
	TRY(find_vmlinux(image, options));
	if (!image->dso)
		return read_kallsyms(image);
	probe_image__add_functions(image, image->dso->binary);
	return NULL;
}
