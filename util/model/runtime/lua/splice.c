/*
 * Each entry to the VM leaves one host frame, which runs the Lua frames up to the next one that
 * calls into the VM again. The stacks are matched from the innermost end, because the host stack
 * can be cut short, and the Lua stack is only the running coroutine's.
 */
#include "model/runtime/lua/splice.h"

#define DEEPEST_HOST_STACK 512 /* that Tarantool keeps */
#define BUILTIN_PCALL 20
#define BUILTIN_XPCALL 21

/* One sample on its way. */
struct splice {
	struct lua_code *lua;
	struct native_code *native;
	const struct native_place *host;
	size_t depth;
	/* The role of the host frames that Lua frames go by. Where the symbols show no VM frames,
	 * those are lua_pcall and the like, which tail calls can hide. */
	enum native_role anchor;
	size_t added;	    /* host frames in the chain */
	size_t next_anchor; /* where the search for one goes on */
	u64_vec *chain;
};

/* Whether a call from this frame to a Lua function enters the VM anew. */
static bool reenters_vm(const struct lua_frame *frame)
{
	return frame->kind == LUA_FRAME_C ||
	       (frame->kind == LUA_FRAME_BUILTIN && frame->address != BUILTIN_PCALL &&
		frame->address != BUILTIN_XPCALL);
}

static bool is_same_function(struct native_place a, struct native_place b)
{
	return a.name != NO_ID && a.name == b.name && a.start == b.start;
}

/* Leaves out a C function that may be the host frame @callee, as both have one filler's name. */
static void add_lua_frame(struct splice *splice, const struct lua_frame *frame,
			  const struct native_place *callee)
{
	u64_vec *chain = splice->chain;
	struct native_place function;

	switch (frame->kind) {
	case LUA_FRAME_FUNCTION:
		vec_push(chain, lua_code__function(splice->lua, frame->address, &frame->line));
		break;
	case LUA_FRAME_BUILTIN:
		vec_push(chain, lua_code__builtin(splice->lua, frame->address));
		break;
	case LUA_FRAME_C:
		function = native_code__find(splice->native, frame->address);
		if (!callee || !is_same_function(function, *callee))
			vec_push(chain, function.address);
		break;
	}
}

/* These two return the depth of the host stack if they find nothing from @first on. */
static size_t find_anchor(const struct splice *splice, size_t first)
{
	for (size_t i = first; i < splice->depth; i++) {
		if (splice->host[i].role == splice->anchor &&
		    (i + 1 == splice->depth || splice->host[i + 1].role != ROLE_ENTERS_IDLE))
			return i;
	}
	return splice->depth;
}

static size_t find_c_function(const struct splice *splice, const struct lua_frame *frame,
			      size_t first)
{
	struct native_place function;

	if (!frame || frame->kind != LUA_FRAME_C)
		return splice->depth;
	function = native_code__find(splice->native, frame->address);
	for (size_t i = first; i < MIN(splice->depth, first + DEEPEST_HOST_STACK); i++) {
		if (!function.is_filler && is_same_function(function, splice->host[i]))
			return i;
	}
	return splice->depth;
}

static void add_host_frames(struct splice *splice, size_t end)
{
	for (; splice->added < end; splice->added++)
		vec_push(splice->chain, splice->host[splice->added].address);
}

/*
 * Adds the host frames that lie inside a run of Lua frames, from @first on at the least. @caller is
 * the Lua frame outside the run, or NULL. Returns whether the next host frame is the VM's, which
 * the run replaces.
 */
static bool move_to_place(struct splice *splice, size_t first, const struct lua_frame *caller)
{
	size_t anchor = find_anchor(splice, MAX(first, splice->next_anchor));
	bool any_was_used = splice->next_anchor > 0;

	if (splice->anchor == ROLE_CALLS_LUA) {
		size_t outside = find_c_function(splice, caller, first);

		if (outside < anchor || (anchor == splice->depth && any_was_used)) {
			add_host_frames(splice, outside < anchor ? outside : first);
			return false;
		}
	}
	/* Without an anchor the run lies beyond what the host stack shows. */
	add_host_frames(splice, anchor);
	splice->next_anchor = anchor + 1;
	return anchor < splice->depth && splice->anchor == ROLE_VM;
}

static void add_run(struct splice *splice, const struct lua_frame *frames, size_t count,
		    const struct lua_frame *caller)
{
	/* A C function that the host stack shows too is certain, whatever lies inside it. */
	size_t function = find_c_function(splice, frames, splice->added);
	bool is_in_host = function < splice->depth;
	size_t before = splice->added;
	bool replaces_vm = move_to_place(splice, is_in_host ? function + 1 : before, caller);
	const struct native_place *callee =
		splice->added > before ? &splice->host[splice->added - 1] : NULL;

	for (size_t i = is_in_host; i < count; i++)
		add_lua_frame(splice, &frames[i], i ? NULL : callee);
	splice->added += replaces_vm;
}

static void splice_stacks(struct splice *splice, const struct stream_entry *sample)
{
	const struct lua_frame *frames = sample->lua.items;

	for (size_t first = 0, end; first < sample->lua.len; first = end) {
		for (end = first + 1; end < sample->lua.len && !reenters_vm(&frames[end]);)
			end++;
		add_run(splice, frames + first, end - first,
			end < sample->lua.len ? &frames[end] : NULL);
	}
	add_host_frames(splice, splice->depth);
}

static void add_trace(struct lua_code *lua, const struct stream_entry *sample, u64_vec *chain)
{
	u64 start = lua_code__trace_start(lua, sample->trace);

	/* The number can belong to a newer trace that the stream has not defined. */
	if (sample->address && sample->address != start)
		lua_code__define_trace(lua, sample->trace, sample->address, sample->line);
	vec_push(chain, lua_code__trace(lua, sample->trace, 0));
	if (sample->address)
		vec_push(chain, lua_code__function(lua, sample->address, &sample->line));
	else if (start)
		vec_push(chain, lua_code__function(lua, start, NULL));
}

void splice_sample(struct lua_code *lua, struct native_code *native,
		   const struct stream_entry *sample, u64_vec *chain)
{
	autofree struct native_place *host = xreallocarray(NULL, sample->host.len, sizeof(*host));
	struct splice splice = {
		lua, native, host, sample->host.len, ROLE_CALLS_LUA, .chain = chain
	};

	if (sample->state == VM_TRACE) {
		add_trace(lua, sample, chain);
		return;
	}
	for (size_t i = 0; i < sample->host.len; i++) {
		/* A return address can lie past the end of its function. */
		host[i] = native_code__find(native, sample->host.items[i] - (i > 0));
		if (host[i].role == ROLE_VM)
			splice.anchor = ROLE_VM;
	}
	splice_stacks(&splice, sample);
}
