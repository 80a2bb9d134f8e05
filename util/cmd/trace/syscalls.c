#include "cmd/trace/syscalls.h"

#include <sys/utsname.h>

static const char *const roles[] = {
	[ROLE_EXEC] = "execve execveat",
	[ROLE_EXIT] = "exit exit_group",
	[ROLE_SIGRETURN] = "rt_sigreturn sigreturn",
	[ROLE_FORK] = "fork vfork clone3",
	[ROLE_FCNTL] = "fcntl fcntl64",
	[ROLE_FUTEX] = "futex futex_time64",
	[ROLE_MMAP] = "mmap mmap2",
	[ROLE_MREMAP] = "mremap",
	[ROLE_SOCKET] = "socket",
	[ROLE_SOCKET_OPTION] = "setsockopt getsockopt",
	[ROLE_OPEN] = "open openat openat2 creat",
	[ROLE_DUP] = "dup",
	[ROLE_DUP_ONTO] = "dup2 dup3",
	[ROLE_CLOSE] = "close",
	[ROLE_CLOSE_RANGE] = "close_range",
	[ROLE_CLONE] = "clone",
	[ROLE_UNSHARE] = "unshare",
	[ROLE_RING_SETUP] = "io_uring_setup",
	[ROLE_RING_ENTER] = "io_uring_enter",
};

static struct syscall *add(struct syscall_table *table, enum syscall_abi abi, s32 number,
			   const char *name, size_t length)
{
	struct syscall *syscall = arena__alloc(&table->storage, sizeof(*syscall));

	name = arena__copy(&table->storage, name, length);
	*syscall = (struct syscall){
		.name = name,
		.number = number,
		.abi = abi,
		.index = (u32)table->all.len,
		.is_selected = !table->selection || selection__contains(table->selection, name),
	};
	for (size_t role = ROLE_NONE + 1; role < ARRAY_SIZE(roles); role++) {
		if (word_list_contains(roles[role], name))
			syscall->role = role;
	}
	hashmap__put(&table->by_number, (u32)number, abi, syscall->index);
	vec_push(&table->all, syscall);
	return syscall;
}

static struct error *numbers_are_unknown(void)
{
	struct utsname host = { 0 };

	uname(&host);
	return error__remedy(
		error__new("this %zu-bit build of perf has no table of the system calls of %s",
			   8 * sizeof(long), host.machine),
		"'perf record -e \"syscalls:*\"' and 'perf script' show them by the kernel's "
		"names");
}

struct error *syscall_table__init(struct syscall_table *table, const struct selection *selection)
{
	*table = (struct syscall_table){ .host = arch_syscalls(), .selection = selection };
	if (!table->host)
		return numbers_are_unknown();
	for (enum syscall_abi abi = 0; abi < NR_SYSCALL_ABIS; abi++) {
		const char *names = table->host->names[abi];

		for (s32 number = 0; *names; number++) {
			char *digits_end;
			long given = strtol(names, &digits_end, 10);
			size_t length;

			if (*digits_end == ':') {
				number = (s32)given;
				names = digits_end + 1;
			}
			length = strcspn(names, " ");
			add(table, abi, number, names, length);
			names += length + 1;
		}
	}
	return NULL;
}

struct syscall *syscall_table__add_unknown(struct syscall_table *table, enum syscall_abi abi,
					   s32 number)
{
	autofree char *name = xasprintf("syscall%s_%d", abi == SYSCALL_COMPAT ? "32" : "", number);

	return add(table, abi, number, name, strlen(name));
}

const struct signature *syscall_table__load_signature(struct syscall_table *table,
						      struct syscall *syscall)
{
	syscall->signature = arena__alloc(&table->storage, sizeof(*syscall->signature));
	signature__load(syscall->signature, table->tracefs, syscall->name, syscall->abi);
	return syscall->signature;
}

void syscall_table__free(struct syscall_table *table)
{
	free(table->tracefs);
	vec_free(&table->all);
	hashmap__free(&table->by_number);
	arena__free(&table->storage);
}
