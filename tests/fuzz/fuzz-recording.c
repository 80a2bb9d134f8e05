/* Runs a recording through the commands that read one. */
#include "tests/fuzz/fuzz-commands.h"

static const char *const command_lines[] = {
	"report --symfs empty",
	"report --symfs empty --header -I -n --no-children -g fractal,0,callee --samples-of both",
	"report --symfs empty -s pid,cpu,parent,dso,sym -g folded --group --no-branch-stack",
	"report --symfs empty --hierarchy --time 1.000003,",
	"report --symfs empty --mem-mode --json",
	"report --symfs empty -D",
	"script --symfs empty --header --show-mmap-events --show-task-events --show-lost-events",
	"script --symfs empty --json",
	"script --symfs empty -F +brstack,+addr,+uregs,+data_src,+weight",
	"export --symfs empty --format folded -o /dev/null",
	"stat report -o /dev/null",
	"stat report -o /dev/null -j --per-cache",
	"c2c report --symfs empty --stdio --show-all -NN -c pid,tid,iaddr",
	"evlist -v",
	"buildid-list",
	"data repair -o /dev/null",
	"sched latency -H",
	"sched map",
	"trace -S -o -",
	"sched timehist --symfs empty -SwMVn --state",
	"waits --symfs empty",
	"waits --symfs empty --json --idle",
	"report --symfs empty --wall -s waker,lock",
	"report --symfs empty --mmaps",
	"report --symfs empty -T --ignore-callees . -s tgid,comm_nodigit,symoff",
	"report --symfs empty --branch-history",
	"script --symfs empty -F +insn,+insnlen,+srccode,+dsoff,+flags",
	"script --symfs empty --show-task-events -s python:/dev/null",
	"data convert --all --force --to-json /dev/null",
	"inject -B -o /dev/null",
	"inject --convert-callchain -o /dev/null",
};

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	return fuzz_commands(command_lines, ARRAY_SIZE(command_lines), bytes, size);
}
