/* For each number on its input, starts that many processes, each with its own name and code. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((noinline)) void live_briefly(long serial)
{
	char name[32];
	char *page;

	snprintf(name, sizeof(name), "child%ld", serial);
	prctl(PR_SET_NAME, name);
	page = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		    0);
	*page = 1;
	_exit(0);
}

int main(void)
{
	char line[32];
	long serial = 0;

	while (fgets(line, sizeof(line), stdin)) {
		for (long end = serial + strtol(line, NULL, 10); serial < end; serial++) {
			if (!fork())
				live_briefly(serial);
			wait(NULL);
		}
	}
	return 0;
}
