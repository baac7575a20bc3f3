-- Closures, coroutines, errors, the debug library and the collector.
local counters = {}
for i = 1, 3 do
  local count = i * 10
  counters[i] = { function() count = count + i return count end, function() return count end }
end
print(counters[1][1](), counters[1][1](), counters[2][1](), counters[1][2](), counters[3][2]())
local function down(n, ...) if n == 0 then return select("#", ...), ... end return down(n - 1, ...) end
print(down(100000, "tail", nil))
for i = 1, 5 do
  if i % 2 == 0 then goto continue end
  repeat local stop = i > 0 io.write(i, " ") until stop
  ::continue::
end

local function closer(name)
  return setmetatable({}, { __close = function(_, why) print("closing", name, why) end })
end
local worker = coroutine.create(function(a, b)
  local guard <close> = closer("worker")
  print(coroutine.yield(a + b))
  print(pcall(function() error(coroutine.yield("inside pcall"), 0) end))
  print(setmetatable({}, { __index = function() return coroutine.yield("inside __index") end }).key)
  coroutine.yield(coroutine.isyieldable())
end)
for i = 1, 4 do print(coroutine.status(worker), coroutine.resume(worker, i, 10)) end
print(coroutine.close(worker), coroutine.status(worker), coroutine.resume(worker))
local function permute(list, n)
  if n <= 1 then return coroutine.yield(table.concat(list)) end
  for i = 1, n do
    list[n], list[i] = list[i], list[n]
    permute(list, n - 1)
    list[n], list[i] = list[i], list[n]
  end
end
for order in coroutine.wrap(function() permute({ 1, 2, 3, 4 }, 4) end) do io.write(order, " ") end
print(pcall(coroutine.wrap(function() table.sort({ 1, 2 }, coroutine.yield) end)))

local up = {}
for _, fail in ipairs {
  function() error("plain") end, function() error("caller", 2) end, function() error() end,
  function() return up.a.b end, function() return absent() end, function() up:method() end,
  function() local x return x + 1 end, function() return up .. "x" end, function() return up < 1 end,
  function() return 1 // 0 end, function() return 1.5 | 0 end, function() return ("x"):rep({}) end,
  function() for _ = 1, 2, 0 do end end, function() assert(false, "asserted") end,
  function() local a <close>, b = closer("a") local c <close> = closer("c") error("through", 0) end,
  function() local function deep() return 1 + deep() end deep() end,
  function() local function deep() return (string.gsub("a", ".", deep)) end deep() end,
} do
  print(pcall(fail))
end
print(select(2, pcall(error, { code = 7 })).code, xpcall(error, debug.traceback, "traced"))
print(xpcall(error, error))

local lines = {}
debug.sethook(function(event, line) lines[#lines + 1] = line or event end, "crl")
down(2)
debug.sethook()
local info = debug.getinfo(down, "Su")
print(table.concat(lines, " "), info.linedefined, info.nups, info.isvararg, debug.getlocal(down, 1))
print(debug.getupvalue(counters[2][2], 1))

for _, mode in ipairs { "incremental", "generational" } do
  collectgarbage(mode)
  local weak_values, weak_keys = setmetatable({}, { __mode = "v" }), setmetatable({}, { __mode = "k" })
  local kept, finalised = {}, 0
  local function tree(depth) return depth == 0 and { tostring(#kept) } or { tree(depth - 1), tree(depth - 1) } end
  local function fill()
    for i = 1, 3000 do
      local object = setmetatable({ tree(4), coroutine.wrap(tree) }, { __gc = function() finalised = finalised + 1 end })
      weak_values[i], weak_keys[object] = object, { object }
      if i % 7 == 0 then kept[i % 50 + 1] = object end
      if i % 500 == 0 then collectgarbage("step") end
    end
  end
  fill()
  collectgarbage()
  collectgarbage()
  local values, keys = 0, 0
  for _ in pairs(weak_values) do values = values + 1 end
  for _ in pairs(weak_keys) do keys = keys + 1 end
  print(mode, values, keys, finalised, #kept, collectgarbage("isrunning"))
end
last = setmetatable({}, { __gc = function() print("finalised at exit") end })
