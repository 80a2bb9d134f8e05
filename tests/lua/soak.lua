-- usage: luajit -l misc soak.lua CPU-SECONDS [PATH]
-- Samples every workload at interval 1, with the JIT on and off, and prints the counters.
local seconds, path = ...
local steps = dofile((arg[0]:gsub("[^/]*$", "workloads.lua", 1)))
local ROUND_SECONDS = 0.25

assert(misc.sysprof.start({mode = "C", interval = 1, path = path}))
local start = os.clock()
while os.clock() < start + tonumber(seconds) do
    local compiles = math.floor((os.clock() - start) / ROUND_SECONDS) % 3 < 2
    jit[compiles and "on" or "off"]()
    for _, step in pairs(steps) do
        step()
    end
end
assert(misc.sysprof.stop())

for state, count in pairs(misc.sysprof.report().vmstate) do
    print(state, count)
end
