#include "analysis/c2c/topology.h"

#include "base/number.h"
#include "base/search.h"
#include "format/event/target.h"

#define USUAL_LINE_SIZE 64
#define LARGEST_LINE_SIZE 1024

static u32 read_line_size(struct cursor caches)
{
	cursor__u32(&caches); /* version */
	for (u32 left = cursor__u32(&caches); left && !caches.failed; left--) {
		u32 level = cursor__u32(&caches), size = cursor__u32(&caches);
		const char *type;

		cursor__take(&caches, 2 * sizeof(u32)); /* sets and ways */
		type = feature_read_string(&caches);
		if (level == 1 && !strcmp(type, "Data") && __builtin_popcount(size) == 1 &&
		    size <= LARGEST_LINE_SIZE)
			return size;
		feature_read_string(&caches); /* its size */
		feature_read_string(&caches); /* its CPUs */
	}
	return USUAL_LINE_SIZE;
}

static void read_cpus(struct memory_topology *topology, struct cursor nodes)
{
	for (u32 left = cursor__u32(&nodes); left; left--) {
		u32 node = cursor__u32(&nodes);
		autovec int_vec cpus = { 0 };

		cursor__take(&nodes, 2 * sizeof(u64)); /* total and free memory */
		error__free(parse_int_list(feature_read_string(&nodes), MOST_CPUS, &cpus));
		if (nodes.failed || node > MOST_CPUS)
			break;
		vec_push(&topology->nodes, (int)node);
		vec_for_each(cpu, &cpus) {
			vec_extend_to(&topology->node_of_cpu, (size_t)*cpu + 1, 0xff);
			topology->node_of_cpu.items[*cpu] = (int)node;
		}
	}
	int_vec__normalize(&topology->nodes);
}

/* Where one node ends and another starts, the start comes last and so holds. */
static int compare_stretches(const void *left, const void *right)
{
	const struct memory_stretch *a = left, *b = right;

	return COMPARE(a->first_block, b->first_block) ?: COMPARE(a->node, b->node);
}

static void read_bitmap(struct memory_topology *topology, struct cursor *payload, int node)
{
	u64 nr_bits = cursor__u64(payload), word = 0;
	bool was_set = false;

	for (u64 bit = 0; bit <= nr_bits && !payload->failed; bit++) {
		bool is_set;

		if (bit % 64 == 0 && bit < nr_bits)
			word = cursor__u64(payload);
		is_set = bit < nr_bits && word >> bit % 64 & 1;
		if (is_set != was_set)
			vec_push(&topology->stretches, { bit, is_set ? node : NO_NODE });
		was_set = is_set;
	}
}

static void read_blocks(struct memory_topology *topology, struct cursor payload)
{
	cursor__u64(&payload); /* version */
	topology->block_size = cursor__u64(&payload);
	for (u64 left = cursor__u64(&payload); left && !payload.failed; left--) {
		u64 node = cursor__u64(&payload);

		cursor__u64(&payload); /* the bitmap's size, which it repeats */
		read_bitmap(topology, &payload, node > MOST_CPUS ? NO_NODE : (int)node);
	}
	if (payload.failed)
		topology->block_size = 0;
	vec_sort(&topology->stretches, compare_stretches);
}

void memory_topology__read(struct memory_topology *topology, const struct feature_set *features)
{
	*topology = (struct memory_topology){ .line_size = read_line_size(
						      features__cursor(features, FEATURE_CACHE)) };
	read_cpus(topology, features__cursor(features, FEATURE_NUMA_TOPOLOGY));
	read_blocks(topology, features__cursor(features, FEATURE_MEM_TOPOLOGY));
}

void memory_topology__free(struct memory_topology *topology)
{
	vec_free(&topology->nodes);
	vec_free(&topology->node_of_cpu);
	vec_free(&topology->stretches);
}

int memory_topology__node_of_cpu(const struct memory_topology *topology, int cpu)
{
	return (size_t)cpu < topology->node_of_cpu.len ? topology->node_of_cpu.items[cpu] : NO_NODE;
}

int memory_topology__node_of_address(const struct memory_topology *topology, u64 physical)
{
	size_t count = topology->block_size ? vec_count_until(&topology->stretches, first_block,
							      physical / topology->block_size) :
					      0;

	return count ? topology->stretches.items[count - 1].node : NO_NODE;
}
