-- Heals you when health is low: with your best prayer, or else with a balm or potion.
-- `autoheal 60` heals when health is under 60%; `autoheal 0` turns it off.

local PRAYERS = { "heal", "major healing", "medium healing", "minor healing" }
local REMEDIES = { "balm of first aid", "healing potion" }

local function prayer()
  for _, name in ipairs(PRAYERS) do
    for _, spell in ipairs(game.spells()) do
      local skill = game.stats.skills[spell.skill]
      local is_in_reach = skill and spell.level <= skill.level and spell.grace <= game.stats.grace
      if spell.name == name and is_in_reach then return name end
    end
  end
end

local function remedy()
  for _, name in ipairs(REMEDIES) do
    for _, item in ipairs(game.inventory()) do
      -- An unidentified potion may be cursed, and then it harms.
      local is_safe = not (item.unidentified or item.cursed or item.unpaid)
      if is_safe and item.name:find(name, 1, true) then return item end
    end
  end
end

local function heal_if_hurt()
  local hp = game.stats.hp
  if hp * 100 >= game.stats.max_hp * (store.autoheal or 50) then return game.status(nil) end
  local spell, item = prayer(), remedy()
  game.status(not spell and not item and "Nothing to heal with" or nil)
  if spell then
    game.send("invoke " .. spell)
  elseif item then
    game.apply(item)
  else
    return
  end
  -- The stats come a moment after the acknowledgement.
  game.wait_until(function() return game.stats.hp > hp end, 1)
end

game.on("stats", heal_if_hurt)

game.command("autoheal", function(level)
  store.autoheal = tonumber(level) or store.autoheal or 50
  game.print("You heal when health is under " .. store.autoheal .. "%.")
  heal_if_hurt()
end)
