// Prints why a library did not load, after its first new and its first thread.
#include <cstdio>
#include <dlfcn.h>
#include <thread>

int main()
{
	const char *early = dlerror();

	dlopen("/no/such/library", RTLD_NOW);
	std::thread([] {}).join();
	const char *message = dlerror();

	printf("%s, %s\n", early ? early : "none", message ? message : "none");
}
