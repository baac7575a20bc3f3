-- Integer and float arithmetic: at run time, with a constant operand, and folded by the compiler.
local values = {
  "0", "1", "-1", "7", "-7", "63", "64", "300", "0x7fffffffffffffff", "0x8000000000000000", "0.0", "-0.0", "0.5",
  "-2.25", "3.0", "2^53", "2^63", "-2^63", "1e308", "5e-324", "1/0", "-1/0", "0/0", "'10'", "' 0x1p4 '",
}
-- The sign of a NaN is not defined.
local function show(_, value) return value ~= value and "nan" or ("%q"):format(value) end
for operator in ("+ - * / // % ^ & | ~ << >> < <= > >= == ~="):gmatch("%S+") do
  for _, a in ipairs(values) do
    for _, b in ipairs(values) do
      for _, form in ipairs { "local a, b = %s, %s return a @ b", "local a = %s return a @ (%s)", "return (%s) @ (%s)" } do
        io.write(show(pcall(load((form:format(a, b):gsub("@", { ["@"] = operator })), "=sum"))), " ")
      end
    end
    print()
  end
end
for name in ("abs ceil floor sqrt exp log sin cos tan asin acos atan deg rad modf tointeger type"):gmatch("%a+") do
  for _, a in ipairs(values) do io.write(show(pcall(math[name], load("return " .. a)())), " ") end
  print(name)
end
print(math.fmod(-7, 3), math.fmod(7.5, -2), math.ult(1, -1), math.max(1, 2.5), math.min(3, -3), math.log(8, 2))
for _, text in ipairs { "12", " -0x1F ", "1e3", ".5", "5.", "0x.8p1", "9223372036854775808", "1e", "inf", "", "1 2" } do
  print(text, tonumber(text), tonumber(text, 16), tonumber(text, 36))
end
print(1e15, 1e100, 2 ^ 63, 1 / 3, -0.0, 100 // 1e-1, ~5, -math.mininteger)
for i = math.maxinteger - 2, math.maxinteger do io.write(i, " ") end
for i = 1, -2.5, -1 do io.write(i, " ") end
for x = 0.1, 1, 0.3 do io.write(x, " ") end
math.randomseed(42, 7)
print(math.random(), math.random(0), math.random(10), math.random(-5, 1 << 40), pcall(math.random, 2, 1))
