-- `gear save NAME` remembers what you wear and wield, and `gear NAME` changes into it.

store.gear = store.gear or {}

-- Weapons, bows, armour and jewellery.
local function is_gear(item)
  return item.type >= 100 and item.type < 400
end

-- Counts the applied gear by name, since two rings may have the same name.
local function in_use()
  local counts = {}
  for _, item in ipairs(game.inventory()) do
    if is_gear(item) and item.applied then counts[item.name] = (counts[item.name] or 0) + 1 end
  end
  return counts
end

-- Takes off an item of this name if `applied`, or else puts one on. Returns whether that worked.
local function toggle(name, applied)
  local before = in_use()[name]
  for _, item in ipairs(game.inventory()) do
    if item.name == name and item.applied == applied and is_gear(item) then
      game.apply(item)
      return game.wait_until(function() return in_use()[name] ~= before end, 3)
    end
  end
  return false
end

local function change_into(set)
  for name, count in pairs(in_use()) do
    for _ = 1, count - (set[name] or 0) do
      if not toggle(name, true) then game.print("You could not take off: " .. name) end
    end
  end
  for name, count in pairs(set) do
    for _ = 1, count - (in_use()[name] or 0) do
      if not toggle(name, false) then game.print("You could not put on: " .. name) end
    end
  end
end

game.command("gear", function(words)
  local new = words:match("^save%s+(.+)")
  if new then
    store.gear[new] = in_use()
    game.print("Saved as `gear " .. new .. "`.")
  elseif store.gear[words] then
    change_into(store.gear[words])
    game.status("Gear  " .. words)
  else
    local names = {}
    for name in pairs(store.gear) do names[#names + 1] = name end
    table.sort(names)
    game.print("Write `gear save NAME` or `gear NAME`. Saved: " .. table.concat(names, ", "))
  end
end)
