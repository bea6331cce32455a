-- `traps` searches around you, and disarms what it finds. `traps 20` searches 20 times.

local MOST_TRIES = 20

-- Gives "disarmed", "sprung", or nothing if the trap would not yield.
local function disarm()
  for _ = 1, MOST_TRIES do
    game.send("disarm")
    for text in function() return game.wait_message(".+", 0) end do
      if text:find("^You successfully disarm") then return "disarmed" end
      if text:find("you set it off") then return "sprung" end
    end
  end
end

game.command("traps", function(times)
  local disarmed = 0
  for _ = 1, tonumber(times) or 8 do
    game.send("search")
    if game.wait_message("^You spot", 0) then
      local outcome = disarm()
      if outcome == "sprung" then return game.print("A trap went off. Stopped.") end
      if not outcome then return game.print("A trap is still armed.") end
      disarmed = disarmed + 1
    end
  end
  game.print(disarmed == 0 and "No trap was found." or "Traps disarmed: " .. disarmed .. ".")
end)
