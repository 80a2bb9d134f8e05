#include "cmd/probe/request.h"

#include "cmd/probe/listings.h"
#include "cmd/probe/source-listing.h"

static struct error *open_target(struct probe_request *request, struct probe_target *target)
{
	if (target->image)
		return NULL;
	if (target->is_program)
		return probe_image__open_program(&target->image, target->name);
	return probe_image__open_kernel(&target->image, target->name, &request->images);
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
	struct probe_target *target = &vec_last(&request->targets);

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
