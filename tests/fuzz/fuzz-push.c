/* What a push reads: headers, labels, a cgroup's path, and a store's answers. */
#include "output/push/containers.h"
#include "output/push/verdict.h"
#include "tests/fuzz/fuzz.h"

static void read_headers(const char *text)
{
	struct secrets secrets = { 0 };

	error__free(secrets__add_lines(&secrets, text));
	vec_for_each(header, &secrets.headers) {
		if (strpbrk(*header, "\r\n"))
			abort();
	}
	free(secrets__hide_in(&secrets, text));
	secrets__free(&secrets);
}

static void read_label(const char *text)
{
	struct given_labels labels = { 0 };

	error__free(given_labels__add(&labels, text, strlen(text) % 2));
	given_labels__free(&labels);
}

static void read_answer(const struct push_protocol *protocol, const u8 *bytes, size_t size)
{
	struct http_answer answer = { 0 };

	snprintf(answer.media_type, sizeof(answer.media_type), "%s", protocol->media_type);
	strbuf__add(&answer.body, bytes, size);
	for (answer.status = 200; answer.status <= 400; answer.status += 200) {
		struct push_result result = judge_answer(protocol, &(struct secrets){ 0 }, &answer);

		if (!text_is_printable(result.reason, strlen(result.reason)))
			abort();
	}
	strbuf__free(&answer.body);
}

int LLVMFuzzerTestOneInput(const u8 *bytes, size_t size)
{
	autofree char *text = size ? xstrndup((const char *)bytes, size - 1) : NULL;
	int choice = size ? bytes[size - 1] % 5 : -1;

	if (choice == 0)
		read_headers(text);
	else if (choice == 1)
		read_label(text);
	else if (choice == 2)
		cgroup__container_id(text);
	else if (choice > 2)
		read_answer(choice == 3 ? &protocol_pyroscope : &protocol_otlp, bytes, size - 1);
	return 0;
}
