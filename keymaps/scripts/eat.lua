-- Eats when you are hungry. `autoeat 300` eats when food is under 300 (of 999); `autoeat 0` turns it off.

local FOOD = 601

local function is_safe(item)
  return not (item.unidentified or item.cursed or item.unpaid or item.poisonous)
end

-- Picks food that is known to be safe. Locked food is the last resort.
local function meal()
  local kept
  for _, item in ipairs(game.inventory()) do
    if item.type == FOOD and is_safe(item) then
      if not item.locked then return item end
      kept = kept or item
    end
  end
  return kept
end

local function eat_if_hungry()
  local food = game.stats.food
  local is_hungry = food < (store.autoeat or 200)
  local item = is_hungry and meal()
  game.status(is_hungry and not item and "Nothing safe to eat" or nil)
  if item then
    game.apply(item)
    game.wait_until(function() return game.stats.food > food end, 5)
  end
end

game.on("stats", eat_if_hungry)

game.command("autoeat", function(level)
  store.autoeat = tonumber(level) or store.autoeat or 200
  game.print("You eat when food is under " .. store.autoeat .. ".")
  eat_if_hungry()
end)
