#include "output/push/containers.h"

#include "base/text.h"

/*
 * Docker, containerd, CRI-O and Podman name a cgroup ID or RUNTIME-ID, with ".scope" under systemd,
 * and containerd also SLICE:RUNTIME:ID. The last two give their monitor a cgroup beside it.
 */
static const char *id_in_name(const char *name, size_t length)
{
	const char *id;

	if (length > strlen(".scope") &&
	    str_starts_with(name + length - strlen(".scope"), ".scope"))
		length -= strlen(".scope");
	if (length < CONTAINER_ID_LENGTH || memmem(name, length, "conmon-", strlen("conmon-")))
		return NULL;
	id = name + length - CONTAINER_ID_LENGTH;
	if (id > name && id[-1] != '-' && id[-1] != ':')
		return NULL;
	return strspn(id, "0123456789abcdef") == CONTAINER_ID_LENGTH ? id : NULL;
}

const char *cgroup__container_id(const char *path)
{
	const char *id = NULL;

	while (*path) {
		size_t length = strcspn(path, "/");

		id = id_in_name(path, length) ?: id;
		path += length + (path[length] == '/');
	}
	return id;
}
