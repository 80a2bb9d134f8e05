#include "output/push/verdict.h"

void push_result__set_reason(struct push_result *result, const char *format, ...)
{
	STRBUF(text);
	autofree char *printable = NULL;
	size_t length;

	strbuf__add_arguments(&text, format);
	printable = text_printable(strbuf__str(&text));
	length = MIN(strlen(printable), sizeof(result->reason) - 1);
	while (length && ((u8)printable[length] & 0xc0) == 0x80)
		length--;
	memcpy(result->reason, printable, length);
	result->reason[length] = '\0';
}

static bool is_of_login(int status)
{
	return status == 401 || status == 403 || status == 407;
}

bool status_is_of_settings(int status)
{
	return is_of_login(status) || status / 100 == 3 || status == 404 || status == 405 ||
	       status == 415 || status == 501;
}

static bool may_retry(const struct push_protocol *protocol, int status)
{
	if (status == 429 || (status >= 502 && status <= 504) || status / 100 == 3)
		return true;
	return !protocol->retries_only_busy &&
	       (status >= 500 || status == 408 || status_is_of_settings(status));
}

static const char *advice_for(int status)
{
	if (is_of_login(status))
		return "; check the token and the tenant";
	if (status / 100 == 3)
		return "; redirects are not followed, so give --push the final address";
	return status_is_of_settings(status) ? "; check the address and --push-format" : "";
}

/* A web page, such as a login form, comes with a status of 200 too. */
static bool is_from_a_store(const struct push_protocol *protocol, const struct http_answer *answer)
{
	return str_equal(answer->media_type, protocol->media_type) ||
	       (!*answer->media_type && !answer->body.len);
}

/* A complaint about a login may repeat it in a form that we would not know. */
static char *quote_store(const struct secrets *secrets, const struct http_answer *answer,
			 const char *remark)
{
	bool is_text = !answer->status || str_equal(answer->media_type, "text/plain");
	autofree char *text = xstrdup(remark ?: is_text ? strbuf__str(&answer->body) : "");

	return secrets__hide_in(secrets, is_of_login(answer->status) ? "" : text_trim(text));
}

struct push_result judge_answer(const struct push_protocol *protocol, const struct secrets *secrets,
				const struct http_answer *answer)
{
	struct store_remark remark = protocol->read_remark(answer);
	autofree char *quote = quote_store(secrets, answer, remark.text);
	const char *colon = *quote ? ": " : "";
	struct push_result result = { .outcome = PUSH_LATER };

	free(remark.text);
	if (!answer->status) {
		result.needs_mending = answer->is_untrusted;
		push_result__set_reason(&result, "%s: %s",
					answer->is_untrusted ?
						"cannot verify the store's certificate" :
						"no answer from the store",
					quote);
	} else if (answer->status / 100 != 2) {
		if (may_retry(protocol, answer->status)) {
			result.retry_after_ns = answer->retry_after_ns;
			result.needs_mending = status_is_of_settings(answer->status);
		} else {
			result.outcome = PUSH_REFUSED;
		}
		push_result__set_reason(&result, "the store answered %d%s%s%s", answer->status,
					colon, quote, advice_for(answer->status));
	} else if (!is_from_a_store(protocol, answer)) {
		result.needs_mending = true;
		push_result__set_reason(&result, "what answered is not a profile store; check the "
						 "address and --push-format");
	} else if (remark.nr_rejected) {
		result.outcome = PUSH_REFUSED;
		push_result__set_reason(&result, "the store rejected %llu of the profiles%s%s",
					remark.nr_rejected, colon, quote);
	} else {
		result.outcome = PUSH_SENT;
		push_result__set_reason(&result, "%s", quote);
	}
	return result;
}
