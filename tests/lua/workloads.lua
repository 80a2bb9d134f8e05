-- Steps of a few milliseconds, each of which keeps the VM busy in its own way.
local ffi = require("ffi")
ffi.cdef([[
    void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
    void *memset(void *to, int byte, size_t size);
]])

local steps = {}

local function fib(n)
    if n <= 1 then
        return n
    end
    return fib(n - 1) + fib(n - 2)
end

local function spin(rounds)
    local x = 1
    for i = 1, rounds do
        x = (x * 3 + i) % 1009
    end
    return x
end

function steps.recursion()
    fib(22)
end

function steps.sine()
    local sum = 0
    for i = 1, 1e5 do
        sum = sum + math.sin(i)
    end
    return sum
end

local function by_value(a, b)
    return a < b
end

function steps.sort()
    local items = {}
    for i = 1, 3000 do
        items[i] = i * 7919 % 3001
    end
    table.sort(items, by_value)
end

local function inner_coroutine()
    while true do
        spin(2000)
        coroutine.yield()
    end
end

local function outer_coroutine()
    local resume_inner = coroutine.wrap(inner_coroutine)
    for _ = 1, 50 do
        resume_inner()
    end
end

function steps.coroutines()
    assert(coroutine.resume(coroutine.create(outer_coroutine)))
end

function steps.switches()
    for _ = 1, 100 do
        local resume = coroutine.wrap(function(...)
            for _ = 1, 100 do
                coroutine.yield(...)
            end
        end)
        for _ = 1, 101 do
            resume(print, fib)
        end
    end
end

local function fail(depth)
    if depth == 0 then
        error("expected")
    end
    return (fail(depth - 1))
end

function steps.errors()
    for depth = 1, 40 do
        assert(not pcall(fail, depth))
        assert(not xpcall(fail, debug.traceback, depth))
        assert(not coroutine.resume(coroutine.create(fail), depth))
        assert(not pcall(string.gsub, "text", ".", function() return {} + depth end))
    end
end

local function compare_numbers(a, b)
    return ffi.cast("const int *", a)[0] - ffi.cast("const int *", b)[0]
end
local callback = ffi.cast("int (*)(const void *, const void *)", compare_numbers)

function steps.callbacks()
    local numbers = ffi.new("int[1000]")
    for i = 0, 999 do
        numbers[i] = i * 7919 % 1009
    end
    ffi.C.qsort(numbers, 1000, 4, callback)
end
jit.off(steps.callbacks)

local block = ffi.new("char[1000000]")

function steps.foreign_calls()
    for i = 1, 200 do
        ffi.C.memset(block, i, 1e6)
    end
end

local live = {}

function steps.garbage()
    for i = 1, 20000 do
        live[i] = {tostring(i), {}}
    end
    collectgarbage()
    return live
end

local function finalize()
    spin(2000)
end

function steps.finalizers()
    for _ = 1, 100 do
        getmetatable(newproxy(true)).__gc = finalize
    end
    collectgarbage()
end

local function index(_, key)
    return (spin(key))
end

local function with_varargs(...)
    return setmetatable({}, {__index = index})[select("#", ...) * 1e5] + 1
end

function steps.metamethods()
    assert(pcall(with_varargs, 1, 2))
end

local function descend(depth)
    return depth == 0 and spin(2e5) or descend(depth - 1) + 1
end

function steps.deep()
    descend(2000)
end

local long_loop = "local t, x = {}, 0 for i = 1, 70 do " ..
    ("t[x % 8] = x; x = (x * 3 + i + (t[i % 8] or 1)) % 1009 "):rep(20) .. "end return x"

function steps.compilation()
    for _ = 1, 10 do
        assert(loadstring(long_loop, "=generated"))()
    end
    jit.flush()
end

-- No exit gets hot enough for a side trace, so every other round leaves the trace.
function steps.exits()
    local odd = 0
    jit.opt.start("hotexit=1000")
    for i = 1, 30000 do
        if i % 2 == 1 then
            odd = odd + 1
        end
    end
    jit.opt.start("hotexit=10")
    return odd
end

-- Unlike the standard library's, this one is a plain C function.
function steps.c_function()
    for _ = 1, 1000 do
        package.loaders[1]("no such module")
    end
end

-- The same loop twice: each needs a prototype, and so a trace, of its own.
local function three_quarters(rounds)
    local x = 1
    for i = 1, rounds do
        x = (x * 3 + i) % 1009
    end
    return x
end

local function one_quarter(rounds)
    local x = 1
    for i = 1, rounds do
        x = (x * 3 + i) % 1009
    end
    return x
end

-- Random lengths keep it from running in step with the timer.
function steps.split()
    local rounds = math.random(2e4, 6e4)
    three_quarters(3 * rounds)
    one_quarter(rounds)
end

return steps
