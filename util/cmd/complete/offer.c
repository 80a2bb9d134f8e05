#include "cmd/complete/offer.h"

#include "base/text.h"

void offer__add(struct offer *offer, const char *candidate, const char *description)
{
	if (!str_starts_with(candidate, offer->stem) ||
	    !text_is_printable(candidate, strlen(candidate)))
		return;
	strbuf__addf(&offer->lines, "%s\t", candidate);
	if (description)
		text_add_printable(&offer->lines, description, strlen(description));
	strbuf__add_char(&offer->lines, '\n');
}

void offer__add_all(struct offer *offer, const str_vec *candidates)
{
	vec_for_each(candidate, candidates)
		offer__add(offer, *candidate, NULL);
}

void offer__start_after(struct offer *offer, const char *separators)
{
	for (const char *c = offer->stem; *c; c++) {
		if (strchr(separators, *c))
			offer->stem = c + 1;
	}
}
