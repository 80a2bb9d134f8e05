/* The labels of --label, checked against what the stores take. */
#pragma once

#include "base/error.h"
#include "base/vec.h"

/* Those that are found for each sample, unless they are given. */
enum own_label {
	OWN_SERVICE,
	OWN_HOST,
	OWN_PROCESS,
	OWN_CONTAINER,
	NR_OWN_LABELS
};

struct given_label {
	char *key, *value;
};

/* All zeroes is empty. */
struct given_labels {
	char *own[NR_OWN_LABELS]; /* values, or NULL */
	VEC(struct given_label) others;
};

/* As Pyroscope spells it, or with @is_dotted as OpenTelemetry does. */
const char *own_label__key(enum own_label label, bool is_dotted);

/* Adds KEY=VALUE. Either spelling of an own label is taken. */
struct error *given_labels__add(struct given_labels *labels, const char *typed, bool takes_dots)
	__must_check;
void given_labels__free(struct given_labels *labels);
