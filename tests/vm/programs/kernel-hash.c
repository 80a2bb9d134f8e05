/* usage: kernel-hash ALGORITHM. Has the kernel hash zeroes until it is killed. */
#include <linux/if_alg.h>
#include <stdio.h>
#include <sys/socket.h>

int main(int argc, char **argv)
{
	static char zeroes[65536];
	struct sockaddr_alg address = { .salg_family = AF_ALG, .salg_type = "hash" };
	int algorithm = socket(AF_ALG, SOCK_SEQPACKET, 0), hash = -1;

	if (argc != 2)
		return 2;
	snprintf((char *)address.salg_name, sizeof(address.salg_name), "%s", argv[1]);
	if (algorithm >= 0 && bind(algorithm, (struct sockaddr *)&address, sizeof(address)) == 0)
		hash = accept(algorithm, NULL, NULL);
	while (hash >= 0 && send(hash, zeroes, sizeof(zeroes), MSG_MORE) > 0)
		;
	perror(argv[1]);
	return 1;
}
