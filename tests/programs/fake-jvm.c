/* Under the name libjvm.so, it looks like a HotSpot of a version that does not exist. */
#include <stddef.h>
#include <sys/mman.h>
#include <time.h>

struct field {
	const char *owner, *name, *type;
	int is_static;
	size_t offset;
	const void *address;
};

static const long version = 99;
static const struct field fields[2] = { { "Abstract_VM_Version", "_vm_major_version", "long", 1, 0,
					  &version } };
static const long no_types[5];

const void *gHotSpotVMStructs = fields, *gHotSpotVMTypes = no_types;

int main(void)
{
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
	    MAP_FAILED)
		return 1;
	while (clock() < CLOCKS_PER_SEC / 2)
		;
	return 0;
}
