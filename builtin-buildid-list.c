#include "base/log.h"
#include "base/output.h"
#include "base/text.h"
#include "binary/symbol/elf-file.h"
#include "binary/symbol/symbol-lists.h"
#include "capture/synthesize.h"
#include "cli/command.h"
#include "model/session/session.h"

#define ID_WIDTH (2 * BUILD_ID_MOST_BYTES)

struct hits {
	struct tool tool;
	VEC(bool) by_dso;
};

static void note_hit(struct tool *tool, struct session *session, const struct session_event *event)
{
	struct hits *hits = container_of(tool, struct hits, tool);
	const struct dso *dso = frame__dso(session_event__frame(event, session_event__leaf(event)));

	if (dso) {
		vec_extend_to(&hits->by_dso, dso->id + 1, 0);
		hits->by_dso.items[dso->id] = true;
	}
}

/* Adds the line of a binary to @lines, where it stands once. */
static u32 add_line(struct intern_table *lines, const struct build_id *id, const char *path)
{
	STRBUF(line);

	strbuf__addf(&line, "%-*s ", ID_WIDTH, build_id__text(id).hex);
	text_add_printable(&line, path, strlen(path));
	strbuf__add_char(&line, '\n');
	return intern__add(lines, line.data, line.len);
}

static struct error *list_recording(struct session *session, bool only_hits, struct strbuf *out)
{
	struct cursor table = features__cursor(session->features, FEATURE_BUILD_ID);
	__cleanup(intern__free) struct intern_table lines = { 0 };
	struct hits hits = { .tool.sample = note_hit };
	__cleanup(hashmap__free) struct hashmap hit_lines = { 0 };
	struct build_id_record entry;
	struct error *error = NULL;

	/* Without a table, the ids are in the records. */
	only_hits |= !cursor__left(&table);
	while (cursor__left(&table) && record__decode_build_id(&table, &entry))
		add_line(&lines, &entry.build_id, entry.path);
	if (only_hits)
		error = session__run(session, &hits.tool);
	for (size_t i = 0; i < hits.by_dso.len; i++) {
		const struct dso *dso = session->machine.store->dsos.items[i];

		if (hits.by_dso.items[i])
			hashmap__put(&hit_lines, add_line(&lines, &dso->build_id, dso->path), 0, 0);
	}
	vec_free(&hits.by_dso);
	for (u32 line = 0; line < intern__count(&lines); line++) {
		if (!only_hits || hashmap__get(&hit_lines, line, 0) != NO_ID)
			strbuf__add_str(out, intern__bytes(&lines, line));
	}
	return error;
}

static struct error *print_id(struct strbuf *out, struct build_id id, const char *owner)
{
	if (!id.size)
		return error__new("%s has no build id", owner);
	strbuf__addf(out, "%s\n", build_id__text(&id).hex);
	return NULL;
}

static struct error *list_file(const struct session_options *reading, bool only_hits,
			       struct strbuf *out)
{
	const char *path = reading->input;
	autoelf struct elf_file *file = path && !str_equal(path, "-") && !reading->more_inputs.len ?
						elf_file__open(path) :
						NULL;
	__cleanup(session__close) struct session session = { 0 };

	if (file)
		return print_id(out, file->build_id, path);
	TRY(session__open(&session, reading, path));
	return list_recording(&session, only_hits, out);
}

static void print_kernel_map(void *out, u8 cpumode, struct mmap_record *mmap)
{
	const char *image = "[kernel.kallsyms]";

	strbuf__addf(out, "%s %16llx %16llx %s\n", build_id__text(&mmap->build_id).hex, mmap->start,
		     mmap->start + mmap->length,
		     str_starts_with(mmap->path, image) ? image : mmap->path);
}

static void list_kernel_maps(struct strbuf *out)
{
	struct kernel_text text = running_kernel_text();
	struct sample_layout no_sample_id;
	STRBUF(records);

	sample_layout__init(&no_sample_id, &(struct perf_event_attr){ 0 });
	synthesize_kernel(&(struct synthesizer){ .out = &records,
						 .layout = &no_sample_id,
						 .identify = print_kernel_map,
						 .context = out },
			  text.symbol, text.address);
}

static int run_buildid_list(int argc, char **argv)
{
	__cleanup(session_options__free) struct session_options reading = { .side = SIDE_BOTH };
	bool only_hits = false, kernel = false, kernel_maps = false;
	const struct option options[] = {
		OPT_CALLBACK('i', "input", &reading, "file|folder",
			     "a recording, - or an ELF file (default: perf.data)", option_input),
		OPTION_FORCE(&reading),
		OPT_FLAG('H', "with-hits", &only_hits,
			 "list only the binaries that samples fell in"),
		OPT_FLAG('k', "kernel", &kernel, "print the running kernel's build id"),
		OPT_FLAG('m', "kernel-maps", &kernel_maps,
			 "list the running kernel and its modules, with their addresses"),
		OPT_COUNT('v', "verbose", &reading.verbose, "show diagnostics"),
		OPT_END,
	};
	const struct command_line line = { .name = "buildid-list",
					   .usage = "buildid-list [<options>]",
					   .options = options };
	struct output out = { .fd = STDOUT_FILENO };
	struct error *error = NULL;
	int status;

	if (!options_parse(&line, &argc, argv, &status))
		return status;
	if (argc)
		return options_usage_error(
			&line,
			error__new("unexpected argument '%s'; a file is named with -i", argv[0]));
	log_set_verbosity(false, reading.verbose);
	if (kernel)
		error = print_id(&out.text, build_id__of_running_kernel(), "the running kernel");
	else if (kernel_maps)
		list_kernel_maps(&out.text);
	else
		error = list_file(&reading, only_hits, &out.text);
	return error__report(error__first(error, output__finish(&out)), EXIT_FAILED);
}

const struct command command_buildid_list = { "buildid-list",
					      "List the build ids of the binaries in a recording",
					      run_buildid_list };
