#include "output/push/http.h"

#define CURL_DISABLE_TYPECHECK
#include <arpa/inet.h>
#include <ctype.h>
#include <curl/curl.h>
#include <errno.h>
#include <signal.h>
#include <strings.h>

#include "base/number.h"
#include "base/optional-library.h"
#include "base/text.h"

#define LONGEST_ANSWER (64UL << 10)
#define LONGEST_RETRY_SECONDS 86400ULL

// clang-format off
#define LIBCURL_FUNCTIONS(each) \
	each(curl_easy_init) each(curl_easy_setopt) each(curl_easy_perform) each(curl_easy_getinfo) \
	each(curl_easy_strerror) each(curl_easy_cleanup) each(curl_getdate) \
	each(curl_slist_append) each(curl_slist_free_all)
// clang-format on

struct libcurl {
	LIBCURL_FUNCTIONS(LIBRARY_MEMBER)
};

struct http {
	struct libcurl library;
	CURL *handle;
	bool is_encrypted, is_loopback;
	struct http_answer *answer; /* during a request */
	char problem[CURL_ERROR_SIZE];
};

#define SET(http, option, value) (http)->library.curl_easy_setopt((http)->handle, option, value)

static struct error *load_libcurl(struct libcurl *library)
{
	const struct library_function functions[] = { LIBCURL_FUNCTIONS(LIBRARY_FUNCTION) };

	return optional_library__load("libcurl.so.4", "libcurl4", functions, ARRAY_SIZE(functions));
}

static bool is_loopback(const char *host)
{
	struct in_addr address;

	return strcasecmp(host, "localhost") == 0 || str_equal(host, "[::1]") ||
	       (inet_pton(AF_INET, host, &address) == 1 && ntohl(address.s_addr) >> 24 == 127);
}

static struct error *check_url(struct http *http, const char *url)
{
	autofree char *host = NULL;
	char *port;
	u64 number;

	http->is_encrypted = strncasecmp(url, "https://", strlen("https://")) == 0;
	if (strpbrk(url, "@?#"))
		return error__remedy(
			error__new("the address cannot hold a login or a query, since other users "
				   "and recordings see arguments"),
			"put a header in a file for --push-headers, or a token in PERF_PUSH_TOKEN");
	if (!http->is_encrypted && strncasecmp(url, "http://", strlen("http://")) != 0)
		return error__new("the address must start with https:// or http://");
	for (const char *c = url; *c; c++) {
		if ((u8)*c <= ' ' || (u8)*c > '~' || *c == '\\')
			return error__new("the address holds a space or the like");
	}
	url = strstr(url, "//") + 2;
	host = xstrndup(url, strcspn(url, "/"));
	port = strchr(strrchr(host, ']') ?: host, ':');
	if (port) {
		*port++ = '\0';
		if (port[strspn(port, "0123456789")] || !parse_u64(port, &number) || !number ||
		    number > UINT16_MAX)
			return error__new("the address's port is not a number from 1 to 65535");
	}
	http->is_loopback = is_loopback(host);
	return *host ? NULL : error__new("the address names no host");
}

static size_t take_body(char *bytes, size_t one, size_t size, void *context)
{
	struct strbuf *body = &((struct http *)context)->answer->body;

	strbuf__add(body, bytes, MIN(size, LONGEST_ANSWER - body->len));
	return size;
}

/* It is a number of seconds, or a date. */
static u64 parse_retry_after(const struct http *http, const char *text)
{
	time_t now = time(NULL), then;
	u64 seconds;

	if (!parse_u64(text, &seconds)) {
		then = http->library.curl_getdate(text, NULL);
		seconds = then > now ? (u64)(then - now) : 0;
	}
	return MIN(seconds, LONGEST_RETRY_SECONDS) * NSEC_PER_SEC;
}

static size_t take_header(char *bytes, size_t one, size_t size, void *context)
{
	struct http *http = context;
	char *type = http->answer->media_type;
	autofree char *name = xstrndup(bytes, size);
	char *value = strchr(name, ':');

	if (!value)
		return size;
	*value++ = '\0';
	value = text_trim(value);
	if (strcasecmp(name, "Retry-After") == 0) {
		http->answer->retry_after_ns = parse_retry_after(http, value);
	} else if (strcasecmp(name, "Content-Type") == 0) {
		size_t length = MIN(strcspn(value, "; "), sizeof(http->answer->media_type) - 1);

		for (size_t i = 0; i < length; i++)
			type[i] = (char)tolower((u8)value[i]);
		type[length] = '\0';
	}
	return size;
}

static int should_stop(void *is_interrupted, curl_off_t to_get, curl_off_t got, curl_off_t to_send,
		       curl_off_t sent)
{
	return *(const atomic_bool *)is_interrupted;
}

static struct error *configure(struct http *http, const struct http_settings *settings, char *url)
{
	STRBUF(whole);

	while (str_ends_with(url, "/"))
		url[strlen(url) - 1] = '\0';
	strbuf__addf(&whole, "%s%s", url, str_ends_with(url, settings->path) ? "" : settings->path);
	SET(http, CURLOPT_URL, whole.data);
	SET(http, CURLOPT_USERAGENT, settings->user_agent);
	SET(http, CURLOPT_TIMEOUT_MS, (long)MAX(settings->timeout_ns / NSEC_PER_MSEC, 1));
	SET(http, CURLOPT_NOSIGNAL, 1L);
	SET(http, CURLOPT_ERRORBUFFER, http->problem);
	SET(http, CURLOPT_WRITEFUNCTION, take_body);
	SET(http, CURLOPT_WRITEDATA, http);
	SET(http, CURLOPT_HEADERFUNCTION, take_header);
	SET(http, CURLOPT_HEADERDATA, http);
	SET(http, CURLOPT_XFERINFOFUNCTION, should_stop);
	SET(http, CURLOPT_XFERINFODATA, settings->is_interrupted);
	SET(http, CURLOPT_NOPROGRESS, 0L);
	/* A proxy would take the address for its own machine. */
	if (http->is_loopback)
		SET(http, CURLOPT_PROXY, "");
	if (!settings->ca_file)
		return NULL;
	if (!http->is_encrypted)
		return error__new("--push-ca needs an address that starts with https://");
	if (access(settings->ca_file, R_OK))
		return error__system(errno, "cannot read %s", settings->ca_file);
	SET(http, CURLOPT_CAPATH, NULL);
	if (SET(http, CURLOPT_CAINFO, settings->ca_file))
		return error__new("this libcurl cannot use --push-ca");
	return NULL;
}

struct error *http__open(struct http **opened, const struct http_settings *settings)
{
	struct http *http = *opened = xcalloc(1, sizeof(*http));
	autofree char *typed = xstrdup(settings->url);
	char *url = text_trim(typed);

	TRY(error__context(check_url(http, url), "--push"));
	TRY(error__context(load_libcurl(&http->library), "--push"));
	http->handle = http->library.curl_easy_init();
	return http->handle ? configure(http, settings, url) : error__new("cannot start libcurl");
}

bool http__is_exposed(const struct http *http)
{
	return !http->is_encrypted && !http->is_loopback;
}

/* Under some versions of libcurl, TLS raises SIGPIPE when the server has gone. */
static CURLcode perform(struct http *http)
{
	sigset_t broken_pipe, before;
	CURLcode code;

	sigemptyset(&broken_pipe);
	sigaddset(&broken_pipe, SIGPIPE);
	pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
	code = http->library.curl_easy_perform(http->handle);
	sigtimedwait(&broken_pipe, NULL, &(struct timespec){ 0 });
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return code;
}

void http__post(struct http *http, const str_vec *headers, const struct strbuf *body,
		struct http_answer *answer)
{
	const struct libcurl *library = &http->library;
	/* Otherwise a large request waits a round trip for leave to go on. */
	struct curl_slist *list = library->curl_slist_append(NULL, "Expect:");
	long status = 0;
	CURLcode code;

	vec_for_each(header, headers)
		list = library->curl_slist_append(list, *header);
	http->answer = answer;
	*http->problem = '\0';
	SET(http, CURLOPT_HTTPHEADER, list);
	SET(http, CURLOPT_POSTFIELDS, strbuf__str(body));
	SET(http, CURLOPT_POSTFIELDSIZE, (long)body->len);
	code = perform(http);
	SET(http, CURLOPT_HTTPHEADER, NULL);
	library->curl_slist_free_all(list);
	library->curl_easy_getinfo(http->handle, CURLINFO_RESPONSE_CODE, &status);
	/* The store has decided once its status is here, even if the rest is cut off. */
	if (status >= 200) {
		answer->status = (int)status;
		return;
	}
	answer->is_untrusted = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT ||
			       code == CURLE_SSL_CACERT_BADFILE;
	strbuf__clear(&answer->body);
	/* Other details can quote a proxy's login, and have times that make each failure look new.
	 */
	strbuf__add_str(&answer->body, answer->is_untrusted && *http->problem ?
					       http->problem :
					       library->curl_easy_strerror(code));
}

void http__close(struct http *http)
{
	if (http && http->handle)
		http->library.curl_easy_cleanup(http->handle);
	free(http);
}
