-- usage: luajit -l misc profile.lua STEP CPU-SECONDS [MODE]
-- Profiles a step of workloads.lua into sysprof.bin, and prints the counters.
local name, seconds, mode = ...
local step = assert(dofile(arg[0]:gsub("[^/]*$", "workloads.lua", 1))[name], "no such step")

assert(misc.sysprof.start({mode = mode or "C", interval = 1}))
local deadline = os.clock() + tonumber(seconds)
while os.clock() < deadline do
    -- Reading the clock often can keep the kernel's tick from finding the thread running.
    for _ = 1, 10 do
        step()
    end
end
assert(misc.sysprof.stop())

for state, count in pairs(misc.sysprof.report().vmstate) do
    print(state, count)
end
