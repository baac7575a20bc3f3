-- Strings, patterns, formats, packing and UTF-8.
local text = "The quick brown fox, 42 jumps; over -17.5e3 lazy_dogs (and [nested (pairs)]) \0\255"
print(#text, text:upper(), text:lower(), text:reverse(), ("ab"):rep(5, "-"), ("x"):rep(0))
for i = -90, 90, 13 do print(i, text:sub(i), text:sub(i, -i), text:byte(i, i + 2)) end
print(string.char(72, 0, 255), "a" < "b", "a\0b" < "a\0c", "" <= "", 1 .. 2.0, ("z"):rep(50) == ("z"):rep(50))

for _, pattern in ipairs {
  "%a+", "%d+", "[%w_]+", "%s*(%S+)", "(%l)(%l)", "%b()", "%b[]", "%f[%a]%a", "()o()", "^The", "[^%a%s]+",
  "-?%d+%.?%d*e?%d*", "(.-),", "(%a)%a*%1", "[a-f]", "%u", "%p", "%c", "%x%x", "%g+$", "%W", "",
} do
  local found = {}
  for a, b in text:gmatch(pattern) do found[#found + 1] = tostring(a) .. "/" .. tostring(b) end
  print(pattern, text:find(pattern, 3), text:match(pattern), table.concat(found, "|"))
  print(text:gsub(pattern, "<%0>", 4))
end
print(text:find("(and", 1, true), text:find("absent"), text:find("", 200))
print(text:gsub("%a+", { quick = "slow", fox = false }))
print(text:gsub("(%a)(%a+)", function(first, rest) return rest .. first .. "ay" end))
for _, bad in ipairs { "(", "%", "[a", "%f", "%1", "%b(", ("(.)"):rep(33) } do print(pcall(string.find, text, bad)) end

for _, spec in ipairs { "%d", "%5d", "%-5d|", "%+05d", "%x", "%#X", "%o", "%e", "%.3f", "%10.4g", "%a", "%q", "%s" } do
  print(spec:format(0), spec:format(255), spec:format(-7), pcall(string.format, spec, 2.5))
end
print(("%q %.3s %c%% %10s"):format(text, "truncated", 65, true), ("%q"):format(math.mininteger))

for _, format in ipairs { "b", "<h", ">i3", "!8 i8", "<i16", "j", "f", ">d", "n", "!4 x Xi4 i4" } do
  local packed = format:pack(-100)
  print(format, format:packsize(), format:unpack(packed), packed:byte(1, -1))
end
print(("z s1 c6"):unpack(("z s1 c6"):pack("zero", "counted", "fixed")))
print(pcall(string.pack, "B", 256))
print(pcall(string.unpack, "i8", "short"))

local wide = utf8.char(0x41, 0xE9, 0x20AC, 0x1F600, 0x7FF, 0x800, 0xFFFF, 0x10FFFF) .. "\u{3B1}"
print(#wide, utf8.len(wide), utf8.codepoint(wide, 1, -1))
for at, code in utf8.codes(wide) do print(at, code, utf8.offset(wide, 0, at), utf8.offset(wide, 1, at)) end
for n = -10, 11 do io.write(tostring(utf8.offset(wide, n)), " ") end
for character in wide:gmatch(utf8.charpattern) do io.write(#character, " ") end
for _, bad in ipairs { "\x80", "a\xC3", "\xC0\x80", "\xED\xA0\x80", "\u{7FFFFFFF}" } do
  print(utf8.len(bad), utf8.len(bad, 1, -1, true), pcall(utf8.codepoint, bad, 1, -1))
end
