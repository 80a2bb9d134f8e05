#include "output/push/labels.h"

#include "base/text.h"

/* Pyroscope's defaults. Of its 30 labels, ten are left for ours and its own. */
#define MOST_GIVEN_LABELS 20
#define LONGEST_KEY 1024
#define LONGEST_VALUE 2048

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

const char *own_label__key(enum own_label label, bool is_dotted)
{
	static const char *const keys[NR_OWN_LABELS][2] = {
		[OWN_SERVICE] = { "service_name", "service.name" },
		[OWN_HOST] = { "host", "host.name" },
		[OWN_PROCESS] = { "process", "process.executable.name" },
		[OWN_CONTAINER] = { "container_id", "container.id" },
	};

	return keys[label][is_dotted];
}

static struct error *check_key(const char *key, bool takes_dots)
{
	if (!strspn(key, LETTERS) ||
	    key[strspn(key, takes_dots ? LETTERS "0123456789." : LETTERS "0123456789")])
		return error__remedy(error__new("a store does not take '%s' as a key", key),
				     "use letters, digits%s and _, and start with a letter",
				     takes_dots ? ", dots" : "");
	if (str_starts_with(key, "__"))
		return error__new("keys that start with __ are the store's own");
	if (strlen(key) > LONGEST_KEY)
		return error__new("a key can have at most %d bytes", LONGEST_KEY);
	return NULL;
}

static struct error *check_value(const char *key, const char *value)
{
	if (!*value)
		return error__new("'%s' has no value", key);
	if (strlen(value) > LONGEST_VALUE)
		return error__new("the value of '%s' has more than %d bytes", key, LONGEST_VALUE);
	if (!text_is_printable(value, strlen(value)))
		return error__new("the value of '%s' is not printable UTF-8", key);
	return NULL;
}

static struct error *add_pair(struct given_labels *labels, const char *key, const char *value,
			      bool takes_dots)
{
	TRY(check_value(key, value));
	for (enum own_label own = 0; own < NR_OWN_LABELS; own++) {
		if (!str_equal(key, own_label__key(own, false)) &&
		    !str_equal(key, own_label__key(own, true)))
			continue;
		if (labels->own[own])
			return error__new("'%s' is given twice", key);
		labels->own[own] = xstrdup(value);
		return NULL;
	}
	TRY(check_key(key, takes_dots));
	vec_for_each(other, &labels->others) {
		if (str_equal(other->key, key))
			return error__new("'%s' is given twice", key);
	}
	if (labels->others.len == MOST_GIVEN_LABELS)
		return error__new("there can be at most %d", MOST_GIVEN_LABELS);
	vec_push(&labels->others, { xstrdup(key), xstrdup(value) });
	return NULL;
}

struct error *given_labels__add(struct given_labels *labels, const char *typed, bool takes_dots)
{
	autofree char *key = xstrdup(typed);
	char *value = strchr(key, '=');

	if (!value)
		return error__new("'%s' is not KEY=VALUE", typed);
	*value++ = '\0';
	return add_pair(labels, text_trim(key), text_trim(value), takes_dots);
}

void given_labels__free(struct given_labels *labels)
{
	for (enum own_label own = 0; own < NR_OWN_LABELS; own++)
		free(labels->own[own]);
	vec_for_each(other, &labels->others) {
		free(other->key);
		free(other->value);
	}
	vec_free(&labels->others);
}
