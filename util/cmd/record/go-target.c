#include "cmd/record/go-target.h"

#include "binary/go/locate.h"
#include "binary/symbol/elf-file.h"
#include "cmd/record/command-programs.h"

static bool is_go_program(const char *path)
{
	autoelf struct elf_file *file = elf_file__open(path);
	autofree struct go_table *table = NULL;

	if (file)
		error__free(go_table__locate(file->elf, &table));
	return table != NULL;
}

static bool is_go_process(int pid)
{
	autofree char *program = xasprintf("/proc/%d/exe", pid);

	return is_go_program(program);
}

bool target__may_run_go(const struct target *target, char *const *command)
{
	return target__runs(target, command,
			    (struct program_test){ is_go_program, is_go_process }) != UNLIKELY;
}
