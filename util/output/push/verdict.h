/* What an answer means for the request that it answers. */
#pragma once

#include "output/push/protocol.h"
#include "output/push/result.h"
#include "output/push/secrets.h"

/* With PUSH_SENT, a reason is the store's warning. */
struct push_result judge_answer(const struct push_protocol *protocol, const struct secrets *secrets,
				const struct http_answer *answer);
/* Whether the status is about the address or the login, and so would meet any request. */
bool status_is_of_settings(int status);
/* It is cut to fit. */
void push_result__set_reason(struct push_result *result, const char *format, ...) __printf(2, 3);
