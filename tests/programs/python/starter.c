/* Leaves a child behind. After a line of input, that starts a shell in each of the C library's
 * ways. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int is_child(void)
{
	if (!fork())
		return 1;
	wait(NULL);
	return 0;
}

int main(void)
{
	if (fork() || getchar() == EOF)
		return 0;
	if (is_child())
		return execl("/bin/sh", "sh", "-c", "echo execl", NULL);
	if (is_child())
		return execlp("sh", "sh", "-c", "echo execlp", NULL);
	if (is_child())
		return execle("/bin/sh", "sh", "-c", "echo $WAY", NULL,
			      (char *[]){ "WAY=execle", NULL });
	if (is_child())
		return pclose(popen("echo popen", "w"));
	return system("echo system");
}
