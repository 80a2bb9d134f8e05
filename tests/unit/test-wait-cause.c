/* The cause of a wait, as a sample's raw data holds it. */
#include "unit.h"

#include "format/abi/wait-cause.h"
#include "seeded.h"

#define MOST_FRAMES 40
#define NAME_SIZE 24

static const char *random_name(u64 *seed, char *name)
{
	size_t length = random_below(seed, 2) ? random_below(seed, NAME_SIZE) : 0;

	for (size_t i = 0; i < length; i++)
		name[i] = (char)(1 + random_below(seed, 255));
	name[length] = '\0';
	return name;
}

static struct wait_cause decode(const void *raw, size_t size)
{
	struct sample_details details = { .raw = raw, .raw_size = (u32)size };

	return wait_cause__decode(&(struct sample){ .details = &details });
}

static void check_equal(const struct wait_cause *read, const struct wait_cause *written)
{
	assert_int_equal(read->waker, written->waker);
	assert_int_equal(read->object, written->object);
	assert_int_equal(read->goes_on, written->goes_on);
	assert_int_equal(read->summed, written->summed);
	assert_int_equal(read->is_shared, written->is_shared);
	assert_memory_equal(&read->window, &written->window, sizeof(read->window));
	assert_int_equal(read->pid, written->pid);
	assert_int_equal(read->tid, written->tid);
	assert_int_equal(read->chain_length, written->chain_length);
	for (u32 i = 0; i < read->chain_length; i++)
		assert_int_equal(read->chain[i], written->chain[i]);
	assert_string_equal(read->call, written->call);
	assert_string_equal(read->object_name, written->object_name);
	assert_string_equal(read->waker_name, written->waker_name);
}

/* A copy of its exact size lets the sanitizer see a read past the end. */
static void check_cut(const char *raw, size_t size, const struct wait_cause *written)
{
	autofree char *copy = memcpy(xmalloc(size), raw, size);
	struct wait_cause read = decode(copy, size);

	if (read.tid || *read.call || *read.object_name)
		check_equal(&read, written);
}

static void check_random_cause(u64 seed)
{
	struct wait_cause cause = NO_WAIT_CAUSE, read;
	char names[3][NAME_SIZE];
	u64 chain[MOST_FRAMES];
	STRBUF(field);

	cause.waker = (enum waker_kind)random_below(&seed, NR_WAKER_KINDS);
	cause.object = (enum waited_object)random_below(&seed, NR_WAITED_OBJECTS);
	cause.goes_on = random_below(&seed, 2);
	cause.summed = random_below(&seed, 2) ? (u32)random_below(&seed, UINT32_MAX) : 0;
	cause.is_shared = random_below(&seed, 2);
	if (cause.summed) {
		cause.window.ago = random_below(&seed, UINT64_MAX);
		cause.window.length = (u32)random_below(&seed, UINT32_MAX);
		cause.window.slack = (u32)random_below(&seed, UINT32_MAX);
	}
	cause.call = random_name(&seed, names[0]);
	cause.object_name = random_name(&seed, names[1]);
	if (cause.waker == WAKER_THREAD) {
		cause.pid = (s32)random_below(&seed, INT32_MAX);
		cause.tid = (s32)random_below(&seed, INT32_MAX) ?: -1;
		cause.waker_name = random_name(&seed, names[2]);
		cause.chain = chain;
		cause.chain_length = (u32)random_below(&seed, MOST_FRAMES);
	}
	for (u32 i = 0; i < cause.chain_length; i++)
		chain[i] = random_below(&seed, UINT64_MAX);
	wait_cause__encode(&cause, &field);
	assert_int_equal(field.len % sizeof(u64), 0);
	assert_int_equal(load_u32(field.data), field.len - sizeof(u32));
	read = decode(field.data + sizeof(u32), field.len - sizeof(u32));
	check_equal(&read, &cause);
	for (size_t size = 1; size < field.len - sizeof(u32); size++)
		check_cut(field.data + sizeof(u32), size, &cause);
}

static void test_a_cause_is_read_whole_or_not_at_all(void **state)
{
	for (u64 seed = 0; seed < 2000; seed++)
		check_random_cause(seed);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_a_cause_is_read_whole_or_not_at_all),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
