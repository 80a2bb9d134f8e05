/*
 * An option's values follow from the name that -h gives its argument: "file", "key,...", or
 * choices such as "html|svg"; or from a help that starts by listing them. So a new option completes
 * without a word here.
 */
#include <ctype.h>

#include "analysis/hist/columns.h"
#include "base/file.h"
#include "base/text.h"
#include "cmd/complete/offer.h"
#include "output/text/script-fields.h"

static void add_sort_keys(struct offer *offer)
{
	__cleanup(str_vec__free) str_vec names = { 0 };

	offer__start_after(offer, "+{");
	sort_key__list(&names);
	offer__add_all(offer, &names);
	for (size_t i = 0; i < NR_METRICS; i++)
		offer__add(offer, metrics[i].name, NULL);
}

static void add_script_fields(struct offer *offer)
{
	__cleanup(str_vec__free) str_vec names = { 0 };

	offer__start_after(offer, ":+-");
	script_fields_list(&names);
	offer__add_all(offer, &names);
}

static void add_processes(struct offer *offer)
{
	__cleanup(str_vec__free) str_vec names = { 0 };

	directory_list("/proc", &names);
	vec_for_each(name, &names) {
		autofree char *comm =
			isdigit((u8)(*name)[0]) ? file_read_value("/proc/%s/comm", *name) : NULL;

		if (comm)
			offer__add(offer, *name, comm);
	}
}

static void add_stack_modes(struct offer *offer)
{
	offer__add(offer, "auto", "whole stacks, with or without frame pointers");
	offer__add(offer, "fp", "by frame pointers");
	offer__add(offer, "dwarf", "from a copy of the stack");
	offer__add(offer, "lbr", "from the CPU's branch records");
}

static void add_percent_types(struct offer *offer)
{
	offer__add(offer, "local-period", NULL);
	offer__add(offer, "local-hits", NULL);
	offer__add(offer, "global-period", NULL);
	offer__add(offer, "global-hits", NULL);
}

static const struct placeholder {
	const char *names;
	enum offer_kind kind;
	void (*add)(struct offer *offer);
} placeholders[] = {
	{ "file file,... file|folder path recording program command", OFFER_FILES, NULL },
	{ "folder folder[,flat]", OFFER_FOLDERS, NULL },
	{ "user", OFFER_USERS, NULL },
	{ "event event,...", OFFER_WORDS, offer__add_events },
	{ "metric,...", OFFER_WORDS, offer__add_metrics },
	{ "key,...", OFFER_WORDS, add_sort_keys },
	{ "field,...", OFFER_WORDS, add_script_fields },
	{ "pid,... tid,...", OFFER_WORDS, add_processes },
	{ "local|global-period|hits", OFFER_WORDS, add_percent_types },
	{ "mode[,size] mode[,size],style,...", OFFER_WORDS, add_stack_modes },
};

/* Among choices, as in "hertz|max", these are not to be typed as they stand. */
#define BLANKS "hertz ms n name pages path size time"

static void add_choices(struct offer *offer, const struct option *option)
{
	__cleanup(str_vec__free) str_vec choices = { 0 };

	text_split(option->argument_name, option__has_optional_argument(option) ? "[|]" : "|",
		   &choices);
	vec_for_each(choice, &choices) {
		if (str_ends_with(*choice, ",..."))
			(*choice)[strlen(*choice) - strlen(",...")] = '\0';
		if (!str_is_among(*choice, BLANKS) && !strpbrk(*choice, ":-["))
			offer__add(offer, *choice, NULL);
	}
}

/* From a help such as "delta (the default), ratio or wdiff:W1,W2; and so on". */
static bool add_listed_in_help(struct offer *offer, const char *help)
{
	autovec str_vec choices = { 0 };
	autofree char *list = xstrndup(help, strcspn(help, ";"));
	bool in_remark = false, expects_choice = true;
	__cleanup(str_vec__free) str_vec words =
		text_pieces(str_after(list, "order by ") ?: list, " ");

	vec_for_each(item, &words) {
		char *word = *item;
		bool joins = str_ends_with(word, ",") || str_equal(word, "or");

		if (in_remark || word[0] == '(') {
			in_remark = !strchr(word, ')');
		} else if (!str_equal(word, "or")) {
			if (!expects_choice)
				return false;
			word[strcspn(word, ",:")] = '\0';
			vec_push(&choices, word);
		}
		expects_choice = joins;
	}
	if (choices.len > 2)
		offer__add_all(offer, &choices);
	return choices.len > 2;
}

void offer__add_values(struct offer *offer, const struct option *option)
{
	if (str_ends_with(option->argument_name, ",..."))
		offer__start_after(offer, ",");
	if (add_listed_in_help(offer, option->help))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(placeholders); i++) {
		if (!str_is_among(option->argument_name, placeholders[i].names))
			continue;
		offer->kind = placeholders[i].kind;
		if (placeholders[i].add)
			placeholders[i].add(offer);
		return;
	}
	if (strchr(option->argument_name, '|'))
		add_choices(offer, option);
}
