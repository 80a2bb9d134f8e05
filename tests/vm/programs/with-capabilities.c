/*
 * usage: with-capabilities UID "CAP_NAME..." PROGRAM [ARGUMENT...]. Runs it as systemd does with
 * User= and AmbientCapabilities=.
 */
#include <grp.h>
#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* clang-format off */
#define NAMED(capability) { #capability, capability }
/* clang-format on */

static const struct {
	const char *name;
	int number;
} known[] = { NAMED(CAP_PERFMON),	  NAMED(CAP_BPF),    NAMED(CAP_SYS_PTRACE),
	      NAMED(CAP_DAC_READ_SEARCH), NAMED(CAP_SYSLOG), NAMED(CAP_IPC_LOCK),
	      NAMED(CAP_SYS_ADMIN) };

static int number_of(const char *name)
{
	for (size_t i = 0; i < sizeof(known) / sizeof(*known); i++) {
		if (strcmp(known[i].name, name) == 0)
			return known[i].number;
	}
	fprintf(stderr, "%s is not known\n", name);
	exit(2);
}

int main(int argc, char **argv)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[2] = { { 0 } };
	unsigned int id;

	if (argc < 4)
		return 2;
	id = (unsigned int)strtoul(argv[1], NULL, 10);
	for (const char *name; (name = strsep(&argv[2], " "));) {
		struct __user_cap_data_struct *set = &sets[CAP_TO_INDEX(number_of(name))];

		set->permitted = set->inheritable |= CAP_TO_MASK(number_of(name));
	}
	if (prctl(PR_SET_KEEPCAPS, 1) || setgroups(0, NULL) || setgid(id) || setuid(id) ||
	    syscall(SYS_capset, &header, sets))
		return 3;
	for (int number = 0; number < 64; number++) {
		if (sets[CAP_TO_INDEX(number)].permitted & 1U << number % 32 &&
		    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, number, 0, 0))
			return 4;
	}
	execv(argv[3], argv + 3);
	return 5;
}
