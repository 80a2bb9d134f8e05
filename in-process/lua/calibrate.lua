-- Runs in the scratch VM of calibrate.c, and shows it things whose layout is known.
local inspect, inspect_coroutine, name_builtin, may_compile = ...

local function known_function(...)
    return (inspect(debug.getinfo(1, "S").linedefined, ...))
end
coroutine.wrap(inspect_coroutine)()
known_function()

local function name_builtins(prefix, library)
    for key, value in pairs(library or {}) do
        local id = tostring(value):match("^function: builtin#(%d+)$")
        if id then
            name_builtin(value, tonumber(id), prefix .. key)
        end
    end
end

-- A function keeps the first name that it is given.
name_builtins("", _G)
for _, libraries in ipairs({package.preload, package.loaded}) do
    for name in pairs(libraries) do
        local library = require(name)
        if type(library) == "table" then
            name_builtins(name .. ".", library)
        else
            name_builtins("", {[name] = library})
        end
    end
end
name_builtins("", {
    ipairs_aux = ipairs({}),
    ["coroutine.wrap_aux"] = coroutine.wrap(print),
    ["string.gmatch_aux"] = string.gmatch("", ""),
})
name_builtins("io.method.", getmetatable(io.stdin))
local ffi, buffer = package.loaded.ffi, package.loaded["string.buffer"]
if ffi then
    name_builtins("ffi.meta.", debug.getmetatable(ffi.new("int")))
    name_builtins("ffi.clib.", debug.getmetatable(ffi.C))
end
if buffer then
    name_builtins("buffer.method.", debug.getmetatable(buffer.new()))
end

-- It allocates, so that calibrate.c gets control while it is compiled and while it runs.
local function hot_loop()
    local kept = {}
    for i = 1, 3000 do
        kept[i % 8] = {}
    end
    return kept
end
if may_compile and jit.status() then
    return hot_loop, debug.getinfo(hot_loop, "S").linedefined + 2
end
