-- The checks that Tarantool makes of misc.sysprof, as TAP. Run it with "luajit -l misc".
jit.off()
jit.flush()

local sysprof = misc.sysprof
local BAD_PATH = "no/such/folder/sysprof.bin"
local BAD_MODE = "profiler mode must be 'D', 'L' or 'C'"
local BAD_INTERVAL = "profiler interval must be greater than 1"
local count, failures = 0, 0

local function check(holds, what)
    count = count + 1
    failures = failures + (holds and 0 or 1)
    print(("%s %d - %s"):format(holds and "ok" or "not ok", count, what))
end

local function contains(text, part)
    return type(text) == "string" and text:find(part, 1, true) ~= nil
end

local function fails_with(expected, result, message, code)
    check(result == nil, "no result")
    check(contains(message, expected), expected)
    check(type(code) == "number", "an errno")
end

local function succeeds(result, message, code)
    check(result == true, "true")
    check(message == nil, "no message")
    check(code == nil, "no errno")
end

local function fib(n)
    if n <= 1 then
        return n
    end
    return fib(n - 1) + fib(n - 2)
end

-- The last checks need 50 to 500 ms, and the payload may call no built-in, not even the clock.
local function rounds_in(seconds)
    local rounds, deadline = 0, os.clock() + seconds
    repeat
        fib(26)
        rounds = rounds + 1
    until os.clock() >= deadline
    return rounds
end
local rounds = rounds_in(0.18)

local function profile(options)
    assert(sysprof.start(options))
    for _ = 1, rounds do
        fib(26)
    end
    assert(sysprof.stop())
    return sysprof.report()
end

print("1..44")
fails_with(BAD_MODE, sysprof.start({mode = "A"}))

succeeds(sysprof.start({}))
check(io.open("sysprof.bin") == nil, "mode D makes no file")
assert(sysprof.stop())

local returned, raised = pcall(sysprof.start, "NOT A TABLE")
check(returned == false, "an error is raised")
check(contains(raised, "table expected, got string"), "it names the types")

fails_with("profiler misuse: " .. BAD_MODE,
    sysprof.start({mode = "A", path = BAD_PATH, interval = -1}))
fails_with("profiler misuse: " .. BAD_INTERVAL,
    sysprof.start({mode = "C", path = BAD_PATH, interval = -1}))

assert(sysprof.start({mode = "D"}))
local result, message, code = sysprof.start({mode = "D"})
check(result == nil and message == "profiler is running already", "a second start")
check(type(code) == "number", "an errno")
assert(sysprof.stop())
fails_with("profiler is not running", sysprof.stop())

result, message, code = sysprof.start({mode = "C", path = BAD_PATH})
check(result == nil, "no result")
check(message == BAD_PATH .. ": No such file or directory", "the path and the cause")
check(type(code) == "number", "an errno")

fails_with("profiler path should be a string", sysprof.start({mode = "C", path = 190}))
fails_with(BAD_INTERVAL, sysprof.start({mode = "C", interval = -1}))
fails_with(BAD_INTERVAL, sysprof.start({mode = "C", interval = 0}))
succeeds(sysprof.start({mode = "C", interval = 1, path = "/dev/null"}))
assert(sysprof.stop())

local report = profile({mode = "D", interval = 100})
local states = report.vmstate
check(report.samples > 0, "samples at 100 ms")
check(states.LFUNC + states.GC + states.INTERP > 0, "they are in Lua")
check(states.FFUNC + states.CFUNC == 0, "none is in C")
for _, state in ipairs({"TRACE", "RECORD", "OPT", "ASM", "EXIT"}) do
    check(states[state] == 0, "none is in " .. state)
end
check(profile({mode = "D", interval = 1000}).samples == 0, "no sample at 1000 ms")

profile({mode = "L", interval = 100, path = "L.bin"})
profile({mode = "C", interval = 100, path = "C.bin"})
os.exit(failures == 0 and count == 44, true)
