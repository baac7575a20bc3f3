-- Tables, sorting and metatables. Nothing here depends on the order of `pairs`.
math.randomseed(1)
local function digest(list)
  local sum = 0
  for i, value in ipairs(list) do sum = sum * 1000003 ~ (value + i) end
  return sum
end

for _, count in ipairs { 0, 1, 2, 3, 10, 99, 5000 } do
  local list = {}
  for i = 1, count do table.insert(list, math.random(i), math.random(1000)) end
  print(count, digest(list))
  table.sort(list)
  print(digest(list), table.concat(list, ",", 1, math.min(count, 8)))
  table.sort(list, function(a, b) return a > b end)
  print(digest(list), table.remove(list), table.remove(list, 1), #list)
end
local words = { "pear", "Apple", "fig", "", "apple", "fig2" }
table.sort(words)
print(table.unpack(words, 0, 7))
print(table.concat(table.move(words, 1, 4, 3), " "), table.concat(table.move(words, 3, 6, 1, {}), " "))
print(table.pack(nil, 2, nil).n, select(-2, 1, 2, 3), select("#"), next({}))
print(pcall(table.sort, { 3, "x", 1 }))
print(pcall(table.concat, { 1, {}, 3 }))
print(pcall(table.insert, {}, 5, 1))

local mixed = {}
for round = 1, 6 do
  for i = 1, 3000 do
    local n = math.random(2000)
    local key = ({ n, -n, n + 0.5, n + 0.0, "k" .. n, ("long"):rep(12) .. n, n << 40, n % 2 == 0 })[i % 8 + 1]
    mixed[key] = math.random(3) > 1 and i or nil
  end
  local count, sum = 0, 0
  for key, value in pairs(mixed) do
    count, sum = count + 1, sum + value
    if value % 5 == 0 then mixed[key] = nil end
  end
  print(round, count, sum)
end
print(pcall(rawset, {}, 0 / 0, 1))
print(pcall(next, {}, "absent"))

local meta = {}
for name in ("add sub mul div mod pow unm idiv band bor bxor shl shr bnot concat len call"):gmatch("%a+") do
  meta["__" .. name] = function(a, b) return name .. ":" .. type(a) .. ":" .. type(b) end
end
function meta.__eq(a, b) return a.n == b.n end
function meta.__lt(a, b) return b == 3 or a == 3 or a.n < b.n end
function meta.__le(a, b) return a.n <= b.n end
function meta.__tostring(a) return "object " .. a.n end
function meta.__pairs() return ipairs { "x", "y" } end
function meta.__newindex(object, key, value) rawset(object, key, value * 2) end
meta.__index = setmetatable({ near = 1 }, { __index = function(_, key) return key .. "!" end })
local a, b = setmetatable({ n = 1 }, meta), setmetatable({ n = 2 }, meta)
print(a + 1, 1 - a, a * b, a / 2, a % 2, 2 ^ a, -a, a // 1, a & 1, 1 | a, a ~ b, a << 1, 1 >> a, ~a)
print("s" .. a, #a, a(1), a == b, a < b, a >= b, a < 3, 3 < a, rawequal(a, b), rawlen(a), a)
a.new = 21
print(a.near, a.far, a.new, rawget(a, "near"))
for key, value in pairs(a) do print(key, value) end
print(pcall(setmetatable, setmetatable({}, { __metatable = "locked" }), {}))
