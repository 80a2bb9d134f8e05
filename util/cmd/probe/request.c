#include "cmd/probe/request.h"

#include "cmd/probe/listings.h"
#include "cmd/probe/sdt.h"
#include "cmd/probe/source-listing.h"

static struct error *open_target(struct probe_request *request, struct probe_target *target)
{
	if (target->image)
		return NULL;
	if (target->is_program)
		return probe_image__open_program(&target->image, target->name);
	return probe_image__open_kernel(&target->image, target->name, &request->images);
}

static struct error *refuse_module(const struct probe_target *target)
{
	return target->name && !target->is_program ?
		       error__new("SDT events are in programs and libraries, not in modules") :
		       NULL;
}

/* An SDT event can name its binary itself, or leave it to the build-id cache. */
static struct error *find_sdt_target(struct probe_request *request, struct typed_probe *probe)
{
	const struct probe_target *given = &request->targets.items[probe->target];
	autofree char *cached = NULL;

	if (request->action == ACTION_VARIABLES)
		return error__remedy(error__new("-V does not take an SDT event"),
				     "-D shows its arguments");
	TRY(refuse_module(given));
	if (given->name && !probe->spec.file)
		return NULL;
	if (!probe->spec.file)
		TRY(sdt_find_binary(&probe->spec, &cached));
	probe->target = request->targets.len;
	vec_push(&request->targets,
		 { arena__strdup(&request->plan.storage, cached ?: probe->spec.file), true, NULL });
	return NULL;
}

static struct error *list_cache(struct probe_request *request, struct probe_target *target)
{
	TRY(refuse_module(target));
	if (target->name)
		TRY(open_target(request, target));
	return list_sdt_events(target->name ? target->image->path : NULL, request->filter ?: "*",
			       &request->out.text);
}

static struct error *resolve_probes(struct probe_request *request)
{
	vec_for_each(probe, &request->probes) {
		struct probe_target *target = &request->targets.items[probe->target];

		TRY(open_target(request, target));
		if (request->action == ACTION_VARIABLES)
			TRY(list_variables(target->image, &probe->spec, &request->sites,
					   request->filter ?: "*", request->with_globals,
					   &request->out.text));
		else
			TRY(error__context(probe_plan__add(&request->plan, target->image,
							   &probe->spec, &request->sites),
					   "cannot probe '%s'", probe->spec.place));
	}
	return NULL;
}

/* Nothing is deleted for the sake of a probe that cannot be found. */
static struct error *change(struct probe_request *request, struct probe_registry *registry)
{
	struct error *error = NULL;

	/* A missing privilege is the first thing to hear of, before any search. */
	vec_for_each(probe, &request->probes)
		TRY(probe_access_check(request->targets.items[probe->target].is_program ?
					       PROBE_USER :
					       PROBE_KERNEL,
				       false));
	TRY(resolve_probes(request));
	if (request->deletions.len)
		error = probes_delete(registry, &request->deletions, &request->changes);
	if (!request->probes.len || (error && error->code != NO_PROBE_MATCHES))
		return error;
	error__free(error);
	return probes_add(registry, &request->plan, &request->changes);
}

static struct error *use_registry(struct probe_request *request)
{
	__cleanup(probe_registry__close) struct probe_registry registry = { 0 };

	TRY(probe_registry__open(&registry));
	if (request->action == ACTION_CHANGE)
		return change(request, &registry);
	return list_probes(&registry, request->filter ?: "*", &request->images, &request->out.text);
}

struct error *probe_request__serve(struct probe_request *request)
{
	struct probe_target *target;

	vec_for_each(probe, &request->probes) {
		if (probe->spec.sdt_name)
			TRY(error__context(find_sdt_target(request, probe), "cannot probe '%s'",
					   probe->spec.place));
	}
	target = &vec_last(&request->targets);
	if (request->lists_cache)
		return list_cache(request, target);
	switch (request->action) {
	case ACTION_FUNCTIONS:
		TRY(open_target(request, target));
		list_functions(target->image, request->filter ?: "!_*",
			       target->is_program ? request->demangle : request->demangle_kernel,
			       &request->out.text);
		return NULL;
	case ACTION_SOURCE:
		TRY(open_target(request, target));
		return error__context(list_source(target->image, request->range,
						  request->source_folder, &request->out.text),
				      "cannot list '%s'", request->range);
	case ACTION_DEFINITIONS:
		TRY(resolve_probes(request));
		return list_definitions(&request->plan, &request->out.text);
	case ACTION_VARIABLES:
		return resolve_probes(request);
	default:
		return use_registry(request);
	}
}

void probe_request__free(struct probe_request *request)
{
	vec_for_each(target, &request->targets)
		probe_image__free(target->image);
	vec_free(&request->targets);
	vec_free(&request->probes);
	str_vec__free(&request->deletions);
	probe_plan__free(&request->plan);
}
