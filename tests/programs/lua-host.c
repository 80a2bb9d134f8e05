/*
 * usage: lua-host CODE
 * A program that embeds LuaJIT. It runs the code, works for a while itself, and closes the VM.
 */
#include <lauxlib.h>
#include <lualib.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <ucontext.h>

#define FIBER_STACK_SIZE (256 << 10)

static volatile sig_atomic_t own_signals;

#ifdef FOREIGN_LAYOUT
/* So the global state seems not to begin with the allocator. */
lua_Alloc lua_getallocf(lua_State *L, void **allocator)
{
	*allocator = NULL;
	return NULL;
}
#endif

__attribute__((noinline)) static void host_work(double seconds)
{
	clock_t deadline = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);

	while (clock() < deadline) {
		for (volatile int i = 0; i < 10000000; i++)
			continue;
	}
}

static int host_spin(lua_State *L)
{
	host_work(luaL_checknumber(L, 1));
	return 0;
}

static int host_call(lua_State *L)
{
	lua_call(L, 0, 0);
	return 0;
}

static int host_resume(lua_State *L)
{
	lua_State *coroutine = lua_newthread(L);

	lua_pushvalue(L, 1);
	lua_xmove(L, coroutine, 1);
	if (lua_resume(coroutine, 0))
		abort();
	/* The VM still takes the coroutine for the running one, after it is freed. */
	lua_settop(L, 0);
	lua_gc(L, LUA_GCCOLLECT, 0);
	host_work(0.1);
	return 0;
}

static void *call_on_thread(void *L)
{
	sigset_t all;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	host_call(L);
	return NULL;
}

static int host_on_thread(lua_State *L)
{
	pthread_t thread;

	return pthread_create(&thread, NULL, call_on_thread, L) || pthread_join(thread, NULL);
}

static lua_State *fiber_state;

static void fiber_main(void)
{
	lua_call(fiber_state, 0, 0);
}

static int host_on_fiber(lua_State *L)
{
	static char stack[FIBER_STACK_SIZE];
	ucontext_t caller, fiber;

	fiber_state = L;
	getcontext(&fiber);
	fiber.uc_stack = (stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) };
	fiber.uc_link = &caller;
	makecontext(&fiber, fiber_main, 0);
	return swapcontext(&caller, &fiber);
}

static void count_signal(int number)
{
	own_signals++;
}

static int host_raise(lua_State *L)
{
	raise(SIGPROF);
	lua_pushinteger(L, own_signals);
	return 1;
}

static int host_in_new_vm(lua_State *L);

static lua_State *run_in_new_vm(const char *code)
{
	static const luaL_Reg functions[] = {
		{ "spin", host_spin },		 { "call", host_call },
		{ "resume", host_resume },	 { "on_thread", host_on_thread },
		{ "on_fiber", host_on_fiber },	 { "raise", host_raise },
		{ "in_new_vm", host_in_new_vm }, { NULL, NULL },
	};
	lua_State *L = luaL_newstate();

	luaL_openlibs(L);
	luaL_register(L, "host", functions);
	if (luaL_loadbuffer(L, code, __builtin_strlen(code), "=code") || lua_pcall(L, 0, 0, 0)) {
		fprintf(stderr, "%s\n", lua_tostring(L, -1));
		exit(1);
	}
	return L;
}

static int host_in_new_vm(lua_State *L)
{
	lua_close(run_in_new_vm(luaL_checkstring(L, 1)));
	return 0;
}

int main(int argc, char **argv)
{
	lua_State *L;

	signal(SIGPROF, count_signal);
	L = run_in_new_vm(argv[1]);
	host_work(0.1);
	lua_close(L);
	/* So that nothing but closing the VM can have finished the file. */
	fflush(stdout);
	_Exit(0);
}
