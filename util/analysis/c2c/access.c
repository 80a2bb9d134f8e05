#include "analysis/c2c/access.h"

enum access_label {
	LABEL_OF_MEMORY = 1, /* after the one that every profile has */
	LABEL_OF_ADDRESS,
	LABEL_OF_PHYSICAL_ADDRESS,
	LABEL_OF_SOURCE,
	LABEL_OF_LATENCY,
	LABEL_OF_TASK,
	LABEL_OF_CPU,
};

/* It is the same for all of a mapping, and has no padding, since its bytes are compared. */
struct touched_memory {
	struct memory_owner owner;
	u64 bias; /* from an address to that in the owner */
	u64 is_mapped;
};

static u64 capture_memory(const struct labelled *item)
{
	const struct session_event *event = item->event;
	struct resolver *resolver = &event->worker->resolver;
	const struct sample *sample = &event->sample;
	struct touched_memory memory = { .owner = { OWNER_PROCESS, 0, (u32)sample->pid } };
	const struct map *map;

	if (cpumode__is_guest(sample->cpumode)) {
		memory.owner.kind = OWNER_GUEST;
		map = resolver__map(resolver,
				    thread_snapshot__space(event->thread, sample->cpumode),
				    sample->addr);
	} else if ((map = resolver__map(resolver, event->thread->space, sample->addr))) {
		if (map->shared.device) {
			memory.owner = (struct memory_owner){ OWNER_SHARED_FILE, map->shared.device,
							      map->shared.inode };
			memory.bias = map->shared.offset_at_start - map->start;
		}
	} else {
		map = resolver__map(resolver, event->thread->host.space, sample->addr);
		if (map || sample->cpumode == PERF_RECORD_MISC_KERNEL)
			memory.owner = (struct memory_owner){ .kind = OWNER_KERNEL };
	}
	memory.is_mapped = map != NULL;
	return intern__add(item->bytes, &memory, sizeof(memory));
}

static u64 capture_address(const struct labelled *item)
{
	return item->event->sample.addr;
}

CAPTURE_DETAIL(capture_physical_address, physical_address)
CAPTURE_DETAIL(capture_source, data_source)
CAPTURE_DETAIL(capture_latency, weight)

struct profile_plan profile_plan__of_accesses(void)
{
	return (struct profile_plan){
		.labels = { [LABEL_OF_MEMORY - 1] = { capture_memory, LABEL_BYTES },
			    [LABEL_OF_ADDRESS - 1] = { .capture = capture_address },
			    [LABEL_OF_PHYSICAL_ADDRESS - 1] = { .capture =
									capture_physical_address },
			    [LABEL_OF_SOURCE - 1] = { .capture = capture_source },
			    [LABEL_OF_LATENCY - 1] = { .capture = capture_latency },
			    [LABEL_OF_TASK - 1] = { .capture = label__task },
			    [LABEL_OF_CPU - 1] = { .capture = label__cpu } },
		.nr_labels = LABEL_OF_CPU,
	};
}

struct access profile__access(const struct profile *profile, const struct profile_sample *sample)
{
	const u64 *words = profile__labels(profile, sample->labels);
	const struct touched_memory *memory =
		intern__bytes(&profile->bytes, (u32)words[LABEL_OF_MEMORY]);
	u64 address = words[LABEL_OF_ADDRESS];

	return (struct access){
		.traits = access_traits__decode(words[LABEL_OF_SOURCE], address,
						memory->is_mapped &&
							profile__frame(profile, sample->leaf)->map),
		.address = address,
		.physical_address = words[LABEL_OF_PHYSICAL_ADDRESS],
		.owner = memory->owner,
		.address_in_owner = address + memory->bias,
		.latency = words[LABEL_OF_LATENCY],
		.pid = (s32)(words[LABEL_OF_TASK] >> 32),
		.tid = (s32)words[LABEL_OF_TASK],
		.cpu = (int)words[LABEL_OF_CPU],
	};
}
