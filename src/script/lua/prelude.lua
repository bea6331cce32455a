-- The `game` table, and the parts of the standard library that need a guard.
--
-- What takes time is yielded to the scheduler behind WAIT. The rest is asked of `host.ask`, which is
-- set anew for each resumption because it borrows the world.

local host = ...
local create, resume, yield = coroutine.create, coroutine.resume, coroutine.yield
local error, ipairs, next, plain_pcall, plain_setmetatable = error, ipairs, next, pcall, setmetatable
local rawget, select, tostring, type = rawget, select, tostring, type
local concat, pack, unpack = table.concat, table.pack, table.unpack
local gmatch, match = string.gmatch, string.match

local WAIT = {}
host.WAIT, host.match = WAIT, match

dofile, load, loadfile, warn = nil, nil, nil, nil
-- It could run a stopped coroutine's `__close` with the limits switched off.
coroutine.close = nil

local function note(ok, ...)
  if not ok and ... == "not enough memory" then host.out_of_memory() end
  return ok, ...
end

function pcall(...)
  return note(plain_pcall(...))
end

-- Lua runs a message handler inside the failing hook, where no limit applies; this one runs after it.
function xpcall(body, handler, ...)
  local results = pack(note(plain_pcall(body, ...)))
  if results[1] then return unpack(results, 1, results.n) end
  return false, (select(2, note(plain_pcall(handler, results[2]))))
end

-- Finalisers run with no limits too.
function setmetatable(object, metatable)
  if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil then
    error("`__gc` is not available to scripts", 2)
  end
  return plain_setmetatable(object, metatable)
end

-- A wait inside a script's own coroutine passes through it.
local function relay(thread, ok, ...)
  if ok and ... == WAIT then return relay(thread, resume(thread, yield(...))) end
  return note(ok, ...)
end

function coroutine.resume(thread, ...)
  return relay(thread, resume(thread, ...))
end

local function raise(ok, ...)
  if not ok then error((...), 0) end
  return ...
end

function coroutine.wrap(body)
  local thread = create(body)
  return function(...) return raise(relay(thread, resume(thread, ...))) end
end

local function expect(value, kind, usage)
  if type(value) ~= kind then error("write `game." .. usage .. "`", 3) end
end

local function optional(value, kind, usage)
  if value ~= nil and type(value) ~= kind then error("write `game." .. usage .. "`", 3) end
end

game, store = {}, {}

game.stats = plain_setmetatable({}, {
  __index = function(_, name) return host.ask("stat", name) end,
  __newindex = function() error("`game.stats` is only for reading", 2) end,
  __pairs = function() return next, host.ask("stats") end,
})

for _, name in ipairs { "inventory", "ground", "container", "spells", "in_view", "position", "now" } do
  game[name] = function() return host.ask(name) end
end

function game.tile(x, y)
  expect(x, "number", "tile(X, Y)")
  expect(y, "number", "tile(X, Y)")
  return host.ask("tile", x, y)
end

function print(...)
  local words = pack(...)
  for index = 1, words.n do words[index] = tostring(words[index]) end
  host.ask("print", concat(words, " ", 1, words.n))
end
game.print = print

function game.status(text, key)
  optional(key, "string", "status(TEXT, KEY)")
  host.ask("status", key or "", text and tostring(text) or nil)
end

function game.send(command, count)
  expect(command, "string", "send(COMMAND, COUNT)")
  optional(count, "number", "send(COMMAND, COUNT)")
  yield(WAIT, "send", command, count)
end

local function await_facts()
  local kind = "condition"
  while host.ask("is_appraising") do
    yield(WAIT, kind)
    kind = "same condition"
  end
end

local function run(line)
  expect(line, "string", "run(ACTION)")
  yield(WAIT, "run", line)
  await_facts()
end
game.run = run

for _, verb in ipairs { "apply", "examine", "drop", "take", "put", "mark" } do
  game[verb] = function(item, count)
    expect(type(item) == "table" and item.tag, "number", verb .. "(ITEM)")
    optional(count, "number", verb .. "(ITEM, COUNT)")
    yield(WAIT, "act", verb, item.tag, count)
    if verb == "examine" then await_facts() end
  end
end

function game.wait(seconds)
  expect(seconds, "number", "wait(SECONDS)")
  yield(WAIT, "time", host.ask("now") + seconds)
end

local function wait_until(condition, seconds)
  local deadline, kind = seconds and host.ask("now") + seconds, "condition"
  while not condition() do
    if deadline and host.ask("now") >= deadline then return false end
    yield(WAIT, kind, deadline)
    kind = "same condition"
  end
  return true
end

function game.wait_until(condition, seconds)
  expect(condition, "function", "wait_until(FUNCTION, SECONDS)")
  optional(seconds, "number", "wait_until(FUNCTION, SECONDS)")
  return wait_until(condition, seconds)
end

-- The name comes a round trip after the map.
function game.map()
  wait_until(function() return host.ask("is_identified") end)
  return host.ask("map")
end

function game.find(text)
  expect(text, "string", "find(TEXT)")
  return yield(WAIT, "search", "find " .. text) or {}
end

function game.places()
  return yield(WAIT, "search", "places") or {}
end

for _, name in ipairs { "players", "parties" } do
  game[name] = function()
    host.ask("ask_" .. name)
    wait_until(function() return not host.ask("awaits_report") end)
    return host.ask(name)
  end
end

function game.travel(line)
  expect(line, "string", "travel(ACTION)")
  return yield(WAIT, "travel", line)
end

function game.fight() return yield(WAIT, "travel", "fight") end
function game.shoot() return yield(WAIT, "travel", "shoot") end
function game.rest(pray) return yield(WAIT, "travel", pray and "rest pray" or "rest") end

function game.wait_message(pattern, seconds)
  expect(pattern, "string", "wait_message(PATTERN, SECONDS)")
  optional(seconds, "number", "wait_message(PATTERN, SECONDS)")
  local captures
  local function is_heard()
    for text in host.ask, "message" do
      captures = pack(match(text, pattern))
      if captures[1] then return true end
    end
  end
  if wait_until(is_heard, seconds) then return unpack(captures, 1, captures.n) end
  return nil
end

function game.on(event, handler)
  expect(event, "string", "on(EVENT, FUNCTION)")
  expect(handler, "function", "on(EVENT, FUNCTION)")
  host.ask("on", event, handler)
end

function game.trigger(pattern, handler)
  expect(pattern, "string", "trigger(PATTERN, FUNCTION)")
  expect(handler, "function", "trigger(PATTERN, FUNCTION)")
  host.ask("on", "message", handler, pattern)
end

function game.command(name, handler)
  expect(name, "string", "command(NAME, FUNCTION)")
  expect(handler, "function", "command(NAME, FUNCTION)")
  host.ask("command", name, handler)
end

function game.alias(name, line)
  expect(name, "string", "alias(NAME, LINE)")
  expect(line, "string", "alias(NAME, LINE)")
  local commands = {}
  for command in gmatch(line, "[^;%s][^;]*") do commands[#commands + 1] = command end
  host.ask("command", name, function(rest)
    for index, command in ipairs(commands) do
      run(index == #commands and rest ~= "" and command .. " " .. rest or command)
    end
  end)
end
