#include "output/text/record-text.h"

#include <sys/mman.h>

#include "base/text.h"

#define NAMESPACES_PER_LINE 4
#define POKED_BYTES_PER_LINE 16

void record_text__name(struct strbuf *out, u32 type)
{
	strbuf__add_str(out, "PERF_RECORD_");
	strbuf__add_str(out, record_type__name(type) ?: "UNKNOWN");
}

static void add_name(struct strbuf *out, const char *name)
{
	text_add_printable(out, name, strlen(name));
}

static void describe_mmap(struct strbuf *out, const struct record_header *record)
{
	struct mmap_record mmap;

	if (!record__decode_mmap(record, &mmap))
		return;
	strbuf__addf(out, " %d/%d: [%#llx(%#llx) @ %#llx", mmap.pid, mmap.tid, mmap.start,
		     mmap.length, mmap.file_offset);
	if (record->type == PERF_RECORD_MMAP) {
		strbuf__add_str(out, mmap.protection & PROT_EXEC ? "]: x " : "]: r ");
	} else {
		if (record->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
			strbuf__addf(out, " <%s>", build_id__text(&mmap.build_id).hex);
		else
			strbuf__addf(out, " %02x:%02x %llu %llu", mmap.major, mmap.minor,
				     mmap.inode, mmap.inode_generation);
		strbuf__addf(out, "]: %c%c%c%c ", mmap.protection & PROT_READ ? 'r' : '-',
			     mmap.protection & PROT_WRITE ? 'w' : '-',
			     mmap.protection & PROT_EXEC ? 'x' : '-',
			     mmap.flags & MAP_SHARED ? 's' : 'p');
	}
	add_name(out, mmap.path);
}

static void describe_comm(struct strbuf *out, const struct record_header *record)
{
	struct comm_record comm;

	if (!record__decode_comm(record, &comm))
		return;
	strbuf__add_str(out, comm.is_exec ? " exec: " : ": ");
	add_name(out, comm.name);
	strbuf__addf(out, ":%d/%d", comm.pid, comm.tid);
}

static void describe_task(struct strbuf *out, const struct record_header *record)
{
	struct task_record task;

	if (record__decode_task(record, &task))
		strbuf__addf(out, "(%d:%d):(%d:%d)", task.pid, task.tid, task.parent_pid,
			     task.parent_tid);
}

static void describe_ksymbol(struct strbuf *out, const struct record_header *record)
{
	struct ksymbol_record ksymbol;

	if (!record__decode_ksymbol(record, &ksymbol))
		return;
	strbuf__addf(out, " addr %llx len %u type %u flags 0x%x name ", ksymbol.start,
		     ksymbol.length, ksymbol.type, ksymbol.flags);
	add_name(out, ksymbol.name);
}

static void describe_switch(struct strbuf *out, const struct record_header *record,
			    struct cursor *body)
{
	bool is_out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
	bool is_preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;

	strbuf__addf(out, " %-11s", !is_out ? "IN" : is_preempted ? "OUT preempt" : "OUT");
	if (record->type == PERF_RECORD_SWITCH_CPU_WIDE) {
		strbuf__add_str(out, is_out ? "  next" : "  prev");
		fields_text(out, body, " pid/tid: %5d/%-5d");
	}
}

static void describe_namespaces(struct strbuf *out, struct cursor *body)
{
	static const char *const names[] = { "net", "uts", "ipc", "pid", "user", "mnt", "cgroup" };
	u64 count;

	fields_text(out, body, " %d/%d");
	count = cursor__u64(body);
	strbuf__addf(out, " - nr_namespaces: %llu\n\t\t[", count);
	for (u64 i = 0; i < count && cursor__left(body); i++) {
		u64 device = cursor__u64(body);

		if (i)
			strbuf__add_str(out, i % NAMESPACES_PER_LINE ? ", " : ", \n\t\t ");
		strbuf__addf(out, "%llu/%s: %llu/%#llx", i,
			     i < ARRAY_SIZE(names) ? names[i] : "UNKNOWN", device,
			     cursor__u64(body));
	}
	strbuf__add_char(out, ']');
}

static void describe_aux(struct strbuf *out, struct cursor *body)
{
	u64 offset = cursor__u64(body);
	u64 size = cursor__u64(body);
	u64 flags = cursor__u64(body);

	strbuf__addf(out, " offset: %#llx size: %#llx flags: %#llx [%s%s%s]", offset, size, flags,
		     flags & PERF_AUX_FLAG_TRUNCATED ? "T" : "",
		     flags & PERF_AUX_FLAG_OVERWRITE ? "O" : "",
		     flags & PERF_AUX_FLAG_PARTIAL ? "P" : "");
}

static void add_poked_bytes(struct strbuf *out, const char *age, struct cursor *body, u16 count)
{
	for (u32 i = 0; i < count && cursor__left(body); i++) {
		if (i % POKED_BYTES_PER_LINE == 0)
			strbuf__addf(out, "\n            %s bytes:", age);
		strbuf__addf(out, " %02x", cursor__u8(body));
	}
}

static void describe_text_poke(struct strbuf *out, struct cursor *body)
{
	u64 address = cursor__u64(body);
	u16 old_length = cursor__u16(body);
	u16 new_length = cursor__u16(body);

	strbuf__addf(out, " %llx old len %u new len %u", address, old_length, new_length);
	add_poked_bytes(out, "Old", body, old_length);
	add_poked_bytes(out, "New", body, new_length);
}

static void describe_read(struct strbuf *out, struct cursor *body, struct evsel *evsel)
{
	static const struct {
		u64 bit;
		const char *label;
	} extras[] = {
		{ PERF_FORMAT_TOTAL_TIME_ENABLED, "time enabled" },
		{ PERF_FORMAT_TOTAL_TIME_RUNNING, "time running" },
		{ PERF_FORMAT_ID, "id" },
		{ PERF_FORMAT_LOST, "lost" },
	};

	fields_text(out, body, ": %d %d");
	strbuf__addf(out, " %s %llu", evsel__name(evsel), cursor__u64(body));
	for (size_t i = 0; i < ARRAY_SIZE(extras); i++) {
		if (evsel->attr.read_format & extras[i].bit)
			strbuf__addf(out, "\n... %-13s: %llu", extras[i].label, cursor__u64(body));
	}
}

bool record_text__describe(struct strbuf *out, const struct session_event *event)
{
	const struct record_header *record = event->record;
	struct cursor body = record__body(record);

	switch (record->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		describe_mmap(out, record);
		break;
	case PERF_RECORD_COMM:
		describe_comm(out, record);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		describe_task(out, record);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		describe_switch(out, record, &body);
		break;
	case PERF_RECORD_KSYMBOL:
		describe_ksymbol(out, record);
		break;
	case PERF_RECORD_NAMESPACES:
		describe_namespaces(out, &body);
		break;
	case PERF_RECORD_AUX:
		describe_aux(out, &body);
		break;
	case PERF_RECORD_TEXT_POKE:
		describe_text_poke(out, &body);
		break;
	case PERF_RECORD_READ:
		describe_read(out, &body, event->evsel);
		break;
	case PERF_RECORD_ITRACE_START:
		fields_text(out, &body, " pid: %d tid: %d");
		break;
	case PERF_RECORD_LOST:
		strbuf__addf(out, " lost %llu", record__lost_count(record));
		break;
	case PERF_RECORD_LOST_SAMPLES:
		strbuf__addf(out, ": id:%llu: lost samples :%llu", event->sample.id,
			     record__lost_count(record));
		break;
	case PERF_RECORD_CGROUP:
		strbuf__addf(out, " cgroup: %llu ", cursor__u64(&body));
		add_name(out, cursor__cstring(&body));
		break;
	case PERF_RECORD_BPF_EVENT:
		fields_text(out, &body, " type %hu, flags %hu, id %u");
		break;
	case RECORD_AUX_OUTPUT_HW_ID:
		strbuf__addf(out, " hw_id: %#llx", cursor__u64(&body));
		break;
	case RECORD_FINISHED_ROUND:
		break;
	default:
		return false;
	}
	strbuf__add_char(out, '\n');
	return true;
}

const char *branch_type_name(const struct branch_entry *branch)
{
	static const char *const names[16] = {
		"",	  "COND",      "UNCOND",   "IND",  "CALL", "IND_CALL", "RET",	"SYSCALL",
		"SYSRET", "COND_CALL", "COND_RET", "ERET", "IRQ",  "SERROR",   "NO_TX",
	};
	static const char *const extended_names[16] = {
		"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
		"ARCH_2",     "ARCH_3",	    "ARCH_4",	  "ARCH_5",
	};
	const char *name = names[branch__type(branch)];

	if (!name)
		name = extended_names[branch->flags >> 26 & 0xf];
	return name ? name : "";
}

void page_size_text(struct strbuf *out, u64 size)
{
	const char *unit = "BKMG";

	if (!size) {
		strbuf__add_str(out, "N/A");
		return;
	}
	for (; size >= 1024 && unit[1]; unit++)
		size /= 1024;
	strbuf__add_decimal(out, size, 0, ' ');
	strbuf__add_char(out, *unit);
}

void cpu_list_text(struct strbuf *out, const int_vec *cpus)
{
	for (size_t first = 0, last = 0; first < cpus->len; first = ++last) {
		while (last + 1 < cpus->len && cpus->items[last + 1] == cpus->items[last] + 1)
			last++;
		strbuf__addf(out, "%s%d", first ? "," : "", cpus->items[first]);
		if (last > first)
			strbuf__addf(out, "-%d", cpus->items[last]);
	}
}

void fields_text(struct strbuf *out, struct cursor *body, const char *format)
{
	for (const char *end; (end = strchr(format, '%')); format = end + 1) {
		autofree char *piece = NULL;

		end = strpbrk(end, "dux");
		piece = xstrndup(format, (size_t)(end + 1 - format));
		if (end[-1] == 'l')
			strbuf__addf(out, piece, cursor__u64(body));
		else if (end[-1] == 'h')
			strbuf__addf(out, piece,
				     end[-2] == 'h' ? cursor__u8(body) : cursor__u16(body));
		else
			strbuf__addf(out, piece, cursor__u32(body));
	}
	strbuf__add_str(out, format);
}
