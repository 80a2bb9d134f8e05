/* Preloaded, it stands for a kernel that pretends to enable events. */
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;
	void *argument;

	va_start(arguments, request);
	argument = va_arg(arguments, void *);
	va_end(arguments);
	return request == PERF_EVENT_IOC_ENABLE ? 0 :
						  (int)syscall(SYS_ioctl, fd, request, argument);
}
