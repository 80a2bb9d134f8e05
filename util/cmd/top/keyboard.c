#include "cmd/top/keyboard.h"

#include <ctype.h>

#include "base/number.h"
#include "format/event/kinds.h"

#define MENU '?'
#define LONGEST_ANSWER 20

static bool is_in_foreground(int fd)
{
	return fd >= 0 && tcgetpgrp(fd) == getpgrp();
}

void keyboard__reclaim(const struct keyboard *keyboard)
{
	struct termios modes = keyboard->original;

	modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
	modes.c_cc[VMIN] = 1;
	modes.c_cc[VTIME] = 0;
	if (is_in_foreground(keyboard->fd))
		tcsetattr(keyboard->fd, TCSANOW, &modes);
}

void keyboard__open(struct keyboard *keyboard, struct live *live)
{
	*keyboard = (struct keyboard){ .fd = -1,
				       .live = live,
				       .shown = evlist__at(live->session.evlist, 0) };
	/* In a pipeline, the keys may be meant for a pager. */
	if (isatty(STDOUT_FILENO) && is_in_foreground(STDIN_FILENO) &&
	    tcgetattr(STDIN_FILENO, &keyboard->original) == 0)
		keyboard->fd = STDIN_FILENO;
	keyboard__reclaim(keyboard);
}

void keyboard__close(struct keyboard *keyboard)
{
	if (is_in_foreground(keyboard->fd))
		tcsetattr(keyboard->fd, TCSANOW, &keyboard->original);
	strbuf__free(&keyboard->answer);
}

static const char *yes_or_no(bool setting)
{
	return setting ? "yes" : "no";
}

static void add_menu(const struct keyboard *keyboard, struct strbuf *reply)
{
	const struct top_options *options = keyboard->live->options;

	strbuf__addf(reply,
		     "\nMapped keys:\n"
		     "\t[d]     seconds between refreshes    (%g)\n"
		     "\t[e]     rows, or 0 for all that fit  (%u)\n"
		     "\t[E]     event                        (%s)\n"
		     "\t[f]     samples a row must exceed    (%u)\n"
		     "\t[K]     hide the kernel              (%s)\n"
		     "\t[U]     hide user space              (%s)\n"
		     "\t[z]     only the latest interval     (%s)\n"
		     "\t[qQ]    quit\n"
		     "\nPress one of these, or any other key to go on: ",
		     (double)options->delay_ns / NSEC_PER_SEC, options->entries,
		     evsel__name(keyboard->shown), options->count_filter,
		     yes_or_no(options->hide_kernel), yes_or_no(options->hide_user),
		     yes_or_no(options->zero));
}

static void ask(struct keyboard *keyboard, int question, struct strbuf *reply)
{
	keyboard->question = question;
	strbuf__clear(&keyboard->answer);
	if (question == MENU) {
		add_menu(keyboard, reply);
		return;
	}
	evlist__for_each(evsel, keyboard->live->session.evlist) {
		if (question == 'E' && evsel__is_shown(evsel))
			strbuf__addf(reply, "\n\t%u %s", evsel->index, evsel__name(evsel));
	}
	strbuf__add_str(reply, question == 'd' ? "\nSeconds between refreshes: " :
			       question == 'e' ? "\nRows: " :
			       question == 'E' ? "\nEvent's number: " :
						 "\nSamples that a row must exceed: ");
}

static struct error *take_answer(struct keyboard *keyboard, const char *answer)
{
	struct top_options *options = keyboard->live->options;
	struct evsel *evsel;
	u64 number;

	if (keyboard->question == 'd')
		return option_refresh_delay(&options->delay_ns, answer);
	if (!parse_u64(answer, &number) || number > UINT32_MAX)
		return error__new("'%s' is not a whole number", answer);
	if (keyboard->question != 'E') {
		*(keyboard->question == 'e' ? &options->entries : &options->count_filter) =
			(u32)number;
		return NULL;
	}
	evsel = evlist__at(keyboard->live->session.evlist, number);
	if (!evsel || !evsel__is_shown(evsel))
		return error__new("there is no event %llu", number);
	keyboard->shown = evsel;
	return NULL;
}

/* An empty answer, or Escape, changes nothing. */
static void edit_answer(struct keyboard *keyboard, int key, struct strbuf *reply)
{
	struct strbuf *answer = &keyboard->answer;

	if (key == '\n' || key == '\r' || key == '\033') {
		struct error *error =
			answer->len && key != '\033' ? take_answer(keyboard, answer->data) : NULL;

		if (!error) {
			keyboard->question = 0;
			return;
		}
		strbuf__addf(reply, "\n%s", error->message);
		error__free(error);
		ask(keyboard, keyboard->question, reply);
	} else if ((key == keyboard->original.c_cc[VERASE] || key == '\b') && answer->len) {
		strbuf__set_len(answer, answer->len - 1);
		strbuf__add_str(reply, "\b \b");
	} else if (isascii(key) && isprint(key) && answer->len < LONGEST_ANSWER) {
		strbuf__add_char(answer, (char)key);
		strbuf__add_char(reply, (char)key);
	}
}

bool keyboard__read(struct keyboard *keyboard, struct strbuf *reply)
{
	bool was_in_menu = keyboard->question == MENU;
	unsigned char key;

	if (read(keyboard->fd, &key, 1) != 1) {
		keyboard->quit = true;
		return false;
	}
	if (was_in_menu)
		keyboard->question = 0;
	if (keyboard->question)
		edit_answer(keyboard, key, reply);
	else if (key == 'q' || key == 'Q')
		keyboard->quit = true;
	else if (key && strchr("deEf", key))
		ask(keyboard, key, reply);
	else if (!live__take_key(keyboard->live, key) && !was_in_menu)
		ask(keyboard, MENU, reply);
	return !keyboard->question && !keyboard->quit;
}
