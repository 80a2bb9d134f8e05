#include "base/output.h"

#include <errno.h>
#include <signal.h>

#include "base/write.h"

void output__flush(struct output *output)
{
	if (!output->error_code)
		output->error_code = write_all(output->fd, output->text.data, output->text.len);
	strbuf__clear(&output->text);
}

void output__add(struct output *output, const struct strbuf *text)
{
	if (text->len < OUTPUT_CHUNK) {
		strbuf__add(&output->text, text->data, text->len);
		output__relieve(output);
		return;
	}
	output__flush(output);
	if (!output->error_code)
		output->error_code = write_all(output->fd, text->data, text->len);
}

struct error *output__finish(struct output *output)
{
	output__flush(output);
	strbuf__free(&output->text);
	/* A worker, whose signals are blocked, may have been the one to find the pipe closed. */
	if (output->error_code == EPIPE)
		raise(SIGPIPE);
	if (output->error_code && output->error_code != EPIPE)
		return error__system(output->error_code, "cannot write the output");
	return NULL;
}
