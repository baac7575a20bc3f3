-- The lexer, the parser, string.dump and load, modules, files and dates.
local many = {}
for i = 1, 400 do many[i] = ("k%d = %d.5, 's%d'"):format(i, i, i) end
for _, source in ipairs {
  [===[return "\a\b\f\n\r\t\v\\\"\65\x42\u{20AC}\z   end", [==[long]]]==] --[[ comment ]], 0xA.8p1, 3e-2]===],
  "local t = {" .. table.concat(many, ", ") .. "} return #t, t.k400, t[300]",
  "local a <const>, b = 5, ... return a * 2, b and 1 or 2, not b, #'four', '" .. ("long"):rep(99) .. "'",
  "local n = 0 while true do n = n + 1 if n > 9 or n == 5 and ... then break elseif n < 0 then n = 0 else end end return n",
  "local t = { f = {} } function t.f:m(x, ...) return self == t.f, x, ... end return t.f:m 'a', t.f:m(1, 2)",
  "local a, b, t = 1, 2, {}\r\nt[a], a, b = a, b, a\n\nreturn (function() return t[1], a, b end)()",
  "return nil + 1",
} do
  local chunk = assert(load(source, "=chunk"))
  print(pcall(chunk, true))
  for _, strip in ipairs { false, true } do
    local dumped = string.dump(chunk, strip)
    print(#dumped, (dumped:gsub(".", function(c) return ("%02x"):format(c:byte()) end)))
    print(pcall(load(dumped, "=dumped", "b")))
    print(select(2, load(dumped:sub(1, -9), "=cut")), select(2, load(dumped, "=text", "t")))
  end
end
for _, source in ipairs {
  "x = = 1", "x = 'open", "x = [[open", "x = '\\q'", "x = '\\300'", "x = 1e+", "goto nowhere", "break", "::a:: ::a::",
  "local c <const> = 1 c = 2", "for i = 1 do end", "if x then\n\n", "f(", "function f() return ... end",
  "return " .. ("("):rep(300), "local " .. ("a, "):rep(300) .. "a",
} do
  print(load(source, "=bad"))
end
local pieces = ("return  answer * 2"):gmatch("..")
print(load(pieces, "=pieces", "t", { answer = 21 })())

package.preload.own = function(name) return { name = name } end
package.path, package.cpath = "./?.absent", ""
print(require("own").name, require("own") == package.loaded.own, pcall(require, "a.b"))

local file = io.tmpfile()
file:write("first\n", 12, " ", 0.5, " 0x10\n", ("x"):rep(5000), "\nlast")
print(file:seek("set"), file:read("l", "n", "n", "n", "L", 3))
for line in file:lines() do print(#line) end
print(file:read("a"), file:read(0), file:seek("end"), file:close(), io.type(file), pcall(file.read, file))
print(io.open("absent/file"))
print(os.date("!%Y-%m-%d %H:%M:%S %j", 1e9), os.date("!*t", 86400 * 59).month, pcall(os.date, "%Q"))
print(os.time { year = 2001, month = 1, day = 33 } - os.time { year = 2001, month = 1, day = 1 })
