#include "base/optional-library.h"

#include <dlfcn.h>

struct error *optional_library__load(const char *file, const char *package,
				     const struct library_function *functions, size_t count)
{
	void *handle = dlopen(file, RTLD_LAZY | RTLD_LOCAL);

	for (size_t i = 0; i < count; i++) {
		void *function = handle ? dlsym(handle, functions[i].name) : NULL;

		if (!function)
			return error__remedy(error__new("cannot load %s", dlerror()),
					     "install the package %s", package);
		memcpy(functions[i].pointer, &function, sizeof(function));
	}
	return NULL;
}
