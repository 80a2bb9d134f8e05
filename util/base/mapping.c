#include "base/mapping.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Each release is a system call and a TLB flush. */
#define RELEASE_STEP (4UL << 20)

static volatile sig_atomic_t shrank;

static void replace_lost_page(int signal_number, siginfo_t *info, void *context)
{
	size_t page_size = (size_t)getpagesize();
	char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_size;

	if (info->si_code != BUS_ADRERR ||
	    mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
		 -1, 0) == MAP_FAILED) {
		signal(signal_number, SIG_DFL);
		raise(signal_number);
	}
	shrank = 1;
}

struct error *mapping__open(struct mapping *mapping, int fd)
{
	struct sigaction action = { .sa_sigaction = replace_lost_page, .sa_flags = SA_SIGINFO };
	struct stat file;
	void *bytes;

	*mapping = (struct mapping){ 0 };
	if (fstat(fd, &file))
		return error__system(errno, "cannot examine the file");
	bytes = file.st_size ? mmap(NULL, (size_t)file.st_size, PROT_READ, MAP_PRIVATE, fd, 0) :
			       NULL;
	if (bytes == MAP_FAILED)
		return error__system(errno, "cannot map the file");
	sigaction(SIGBUS, &action, NULL);
	*mapping = (struct mapping){ .bytes = bytes, .size = (size_t)file.st_size };
	return NULL;
}

void mapping__release_before(struct mapping *mapping, size_t offset)
{
	offset -= offset % RELEASE_STEP;
	if (offset <= mapping->released || offset > mapping->size)
		return;
	madvise((void *)(mapping->bytes + mapping->released), offset - mapping->released,
		MADV_DONTNEED);
	mapping->released = offset;
}

void mapping__close(struct mapping *mapping)
{
	if (mapping->bytes)
		munmap((void *)mapping->bytes, mapping->size);
	*mapping = (struct mapping){ 0 };
}

bool mapped_file_shrank(void)
{
	return shrank;
}
