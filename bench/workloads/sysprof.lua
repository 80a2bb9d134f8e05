-- usage: luajit -l misc sysprof.lua WORKLOADS-FILE ROUNDS
-- Prints a line for each round: the CPU seconds of the same work alone, under misc.sysprof and
-- under jit.p, and those of a start and stop. The three take turns, in a rotating order.
local ffi = require("ffi")
local jit_p = require("jit.p")
local steps = dofile(arg[1])
local CLOCK_THREAD_CPUTIME_ID = 3
local TURN_SECONDS = 0.03

ffi.cdef("int clock_gettime(int clock, long time[2]);")
local time = ffi.new("long[2]")

local function seconds_of(action, ...)
    ffi.C.clock_gettime(CLOCK_THREAD_CPUTIME_ID, time)
    local start = tonumber(time[0]) + tonumber(time[1]) / 1e9
    action(...)
    ffi.C.clock_gettime(CLOCK_THREAD_CPUTIME_ID, time)
    return tonumber(time[0]) + tonumber(time[1]) / 1e9 - start
end

local function work(times)
    for _ = 1, times do
        steps.recursion()
        steps.sort()
        steps.coroutines()
        steps.sine()
    end
end

local function nothing()
end

local profilers = {
    {start = nothing, stop = nothing},
    {
        start = function() assert(misc.sysprof.start({mode = "C"})) end,
        stop = function() assert(misc.sysprof.stop()) end,
    },
    {start = function() jit_p.start("f", "/dev/null") end, stop = jit_p.stop},
}

-- The machine's speed drifts, so many short turns are steadier than a few long ones.
local times = math.ceil(TURN_SECONDS / (seconds_of(work, 10) / 10))

for round = 1, tonumber(arg[2]) do
    local working, switching = {}, {}
    for turn = 1, #profilers do
        local which = (round + turn) % #profilers + 1
        switching[which] = seconds_of(profilers[which].start)
        -- jit.p discards the traces, so all three compile theirs anew. That is not timed, nor are
        -- the first samples, which in a real run are not repeated every few milliseconds.
        jit.flush()
        collectgarbage()
        work(times)
        working[which] = seconds_of(work, times)
        switching[which] = switching[which] + seconds_of(profilers[which].stop)
    end
    print(working[1], working[2], working[3], switching[2])
end
