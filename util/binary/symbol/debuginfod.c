#include "binary/symbol/debuginfod.h"

#include <elfutils/debuginfod.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/optional-library.h"
#include "base/text.h"

#define SILENT_WAIT_NS (2 * NSEC_PER_SEC)

#define FUNCTIONS(each)                                                              \
	each(debuginfod_begin) each(debuginfod_end) each(debuginfod_find_executable) \
		each(debuginfod_find_debuginfo) each(debuginfod_set_progressfn)      \
			each(debuginfod_set_user_data) each(debuginfod_get_user_data)

struct libdebuginfod {
	FUNCTIONS(LIBRARY_MEMBER)
	atomic_bool usable;
};

struct request {
	const struct build_id *id;
	u64 tell_at; /* when the user is told what takes so long */
};

static struct libdebuginfod loaded;

static void load_library(void)
{
	struct libdebuginfod *library = &loaded;
	const struct library_function functions[] = { FUNCTIONS(LIBRARY_FUNCTION) };
	struct error *error = optional_library__load("libdebuginfod.so.1", "libdebuginfod1",
						     functions, ARRAY_SIZE(functions));

	library->usable = !error;
	error__warn(error__context(error, "DEBUGINFOD_URLS is not used"));
}

static int explain_wait(debuginfod_client *client, long done, long total)
{
	struct request *request = loaded.debuginfod_get_user_data(client);

	if (monotonic_ns() >= request->tell_at) {
		request->tell_at = ~0ULL;
		log_status("Downloading build id %s; unset DEBUGINFOD_URLS to do without",
			   build_id__text(request->id).hex);
	}
	return 0;
}

/* Otherwise each further binary would wait for the same dead server. */
static void give_up_if_unreachable(int code, const char *servers)
{
	if ((code == ECONNREFUSED || code == EHOSTUNREACH || code == ETIME) &&
	    atomic_exchange(&loaded.usable, false))
		error__warn(error__remedy(error__system(code, "cannot reach %s", servers),
					  "correct or unset DEBUGINFOD_URLS"));
}

struct elf_file *debuginfod__fetch(const struct build_id *id, enum debuginfod_artifact artifact)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const char *servers = env_value(DEBUGINFOD_URLS_ENV_VAR);
	autofree char *path = NULL;
	debuginfod_client *client;
	struct request request = { id, monotonic_ns() + SILENT_WAIT_NS };
	autoclose int fd = -1;

	if (!id->size || !servers || !*text_skip_space(servers))
		return NULL;
	pthread_once(&once, load_library);
	client = loaded.usable ? loaded.debuginfod_begin() : NULL;
	if (!client)
		return NULL;
	loaded.debuginfod_set_user_data(client, &request);
	loaded.debuginfod_set_progressfn(client, explain_wait);
	if (artifact == DEBUGINFOD_EXECUTABLE)
		fd = loaded.debuginfod_find_executable(client, id->bytes, id->size, &path);
	else
		fd = loaded.debuginfod_find_debuginfo(client, id->bytes, id->size, &path);
	loaded.debuginfod_end(client);
	if (fd < 0) {
		log_debug("debuginfod: %s: %s", build_id__text(id).hex, strerror(-fd));
		give_up_if_unreachable(-fd, servers);
		return NULL;
	}
	return elf_file__keep_if_id(elf_file__from_fd(fd, path), id);
}
