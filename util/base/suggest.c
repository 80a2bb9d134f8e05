#include "base/suggest.h"

#include <ctype.h>
#include <strings.h>

#define LONGEST_WORD 127

/* Counts insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
	size_t rows[3][LONGEST_WORD + 1] = { 0 };

	for (size_t j = 0; j <= b_length; j++)
		rows[0][j] = j;
	for (size_t i = 1; i <= a_length; i++) {
		size_t *row = rows[i % 3];
		const size_t *above = rows[(i + 2) % 3];
		const size_t *two_above = rows[(i + 1) % 3];

		row[0] = i;
		for (size_t j = 1; j <= b_length; j++) {
			size_t cost =
				above[j - 1] + (tolower((u8)a[i - 1]) != tolower((u8)b[j - 1]));

			cost = MIN(cost, MIN(above[j], row[j - 1]) + 1);
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				cost = MIN(cost, two_above[j - 2] + 1);
			row[j] = cost;
		}
	}
	return rows[a_length % 3][b_length];
}

void suggestion__offer(struct suggestion *suggestion, const char *candidate)
{
	size_t typed_length = strlen(suggestion->typed);
	size_t length = strlen(candidate);
	size_t dashes = strspn(suggestion->typed, "-");
	size_t farthest = (typed_length - dashes) / 3 + 1;
	size_t distance;

	if (typed_length > LONGEST_WORD || length > LONGEST_WORD)
		return;
	distance = edit_distance(suggestion->typed, typed_length, candidate, length);
	if (typed_length - dashes >= 3 &&
	    strncasecmp(suggestion->typed, candidate, typed_length) == 0)
		distance = MIN(distance, farthest);
	if (distance > farthest || (suggestion->best[0] && distance >= suggestion->distance))
		return;
	memcpy(suggestion->best, candidate, length + 1);
	suggestion->distance = distance;
}

struct error *suggestion__error(const struct suggestion *suggestion, const char *kind,
				const char *fallback)
{
	struct error *error = error__new("unknown %s '%s'", kind, suggestion->typed);

	if (suggestion->best[0])
		return error__remedy(error, "did you mean '%s'?", suggestion->best);
	return error__remedy(error, "%s", fallback);
}
