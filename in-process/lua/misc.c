/* The Lua side of misc.sysprof: arguments in, results out. */
#include <errno.h>
#include <lauxlib.h>

#include "in-process/lua/profiler.h"

#define DEFAULT_INTERVAL_MS 10
/* Years, so never; and its nanoseconds cannot overflow. */
#define LONGEST_INTERVAL_MS 1e11
#define DEFAULT_PATH "sysprof.bin"
#define CLOSE_WATCH "misc.sysprof.close_watch"

static const void *vm_of(lua_State *L)
{
	return lua_topointer(L, LUA_REGISTRYINDEX);
}

static int push_outcome(lua_State *L, struct outcome outcome, const char *path)
{
	if (!outcome.code) {
		lua_pushboolean(L, true);
		return 1;
	}
	lua_pushnil(L);
	if (outcome.is_about_path)
		lua_pushfstring(L, "%s: %s", path, outcome.message);
	else
		lua_pushstring(L, outcome.message);
	lua_pushinteger(L, outcome.code);
	return 3;
}

/* Pushes the option, and returns its type. */
static int get_option(lua_State *L, const char *name)
{
	lua_getfield(L, 1, name);
	return lua_type(L, -1);
}

/* Returns the complaint, or NULL. The path stays on the Lua stack. */
static const char *read_options(lua_State *L, struct profiler_options *options)
{
	int type = get_option(L, "mode");

	if (type != LUA_TNIL) {
		bool is_letter = type == LUA_TSTRING && lua_objlen(L, -1) == 1;

		options->mode = is_letter ? *lua_tostring(L, -1) : '\0';
		if (options->mode != 'D' && options->mode != 'L' && options->mode != 'C')
			return "profiler mode must be 'D', 'L' or 'C'";
	}
	if (get_option(L, "interval") == LUA_TNUMBER) {
		lua_Number milliseconds = lua_tonumber(L, -1);

		if (!(milliseconds >= 1))
			return "profiler interval must be greater than 1";
		options->interval_ns = (u64)MIN(milliseconds, LONGEST_INTERVAL_MS) * NSEC_PER_MSEC;
	}
	type = options->mode == 'D' ? LUA_TNIL : get_option(L, "path");
	if (type == LUA_TSTRING)
		options->path = lua_tolstring(L, -1, &options->path_length);
	else if (type != LUA_TNIL)
		return "profiler path should be a string";
	return NULL;
}

static int release_vm(lua_State *L)
{
	profiler__release(vm_of(L));
	lua_pushnil(L);
	lua_setfield(L, LUA_REGISTRYINDEX, CLOSE_WATCH);
	return 0;
}

/* Only closing the VM collects what the registry holds. */
static void watch_for_close(lua_State *L)
{
	lua_getfield(L, LUA_REGISTRYINDEX, CLOSE_WATCH);
	if (!lua_isnil(L, -1))
		return;
	lua_newuserdata(L, 0);
	lua_newtable(L);
	lua_pushcfunction(L, release_vm);
	lua_setfield(L, -2, "__gc");
	lua_setmetatable(L, -2);
	lua_setfield(L, LUA_REGISTRYINDEX, CLOSE_WATCH);
}

static int sysprof_start(lua_State *L)
{
	struct profiler_options options = { 'D', DEFAULT_INTERVAL_MS * NSEC_PER_MSEC, DEFAULT_PATH,
					    strlen(DEFAULT_PATH) };
	const char *complaint = NULL;

	if (lua_gettop(L)) {
		luaL_checktype(L, 1, LUA_TTABLE);
		complaint = read_options(L, &options);
	}
	if (complaint)
		return push_outcome(L, outcome__of(EINVAL, "profiler misuse: %s", complaint), NULL);
	watch_for_close(L);
	return push_outcome(L, profiler__start(L, vm_of(L), &options), options.path);
}

static int sysprof_stop(lua_State *L)
{
	return push_outcome(L, profiler__stop(vm_of(L)), NULL);
}

static int sysprof_report(lua_State *L)
{
	u64 counts[NR_VM_STATES], total = 0;
	struct outcome outcome = profiler__report(counts);

	if (outcome.code)
		return push_outcome(L, outcome, NULL);
	lua_createtable(L, 0, 2);
	lua_createtable(L, 0, NR_VM_STATES);
	for (size_t state = 0; state < NR_VM_STATES; state++) {
		lua_pushnumber(L, (lua_Number)counts[state]);
		lua_setfield(L, -2, vm_state__name((enum vm_state)state));
		total += counts[state];
	}
	lua_setfield(L, -2, "vmstate");
	lua_pushnumber(L, (lua_Number)total);
	lua_setfield(L, -2, "samples");
	return 1;
}

__attribute__((visibility("default"))) int luaopen_misc(lua_State *L)
{
	static const luaL_Reg functions[] = {
		{ "start", sysprof_start },
		{ "stop", sysprof_stop },
		{ "report", sysprof_report },
		{ NULL, NULL },
	};

	/* Raw access, for programs that forbid undeclared globals. */
	lua_pushliteral(L, "misc");
	lua_rawget(L, LUA_GLOBALSINDEX);
	if (!lua_istable(L, -1)) {
		lua_newtable(L);
		lua_pushliteral(L, "misc");
		lua_pushvalue(L, -2);
		lua_rawset(L, LUA_GLOBALSINDEX);
	}
	lua_newtable(L);
	luaL_register(L, NULL, functions);
	lua_setfield(L, -2, "sysprof");
	return 1;
}
