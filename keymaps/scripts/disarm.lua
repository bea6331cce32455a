-- `traps` searches around you, and disarms what it finds. `traps 20` searches 20 times.

local MAX_TRIES = 20

-- The server's `disarm` tries every trap in reach. Returns the number disarmed, or nil and a reason.
local function disarm()
  local gone = 0
  for _ = 1, MAX_TRIES do
    game.send("disarm")
    local has_failed = false
    for text in function() return game.wait_message(".+", 0) end do
      if text:find("^In fact, you set it off") then return nil, "A trap went off. Stopped." end
      if text:find("^You successfully disarm") then gone = gone + 1 end
      if text:find("^You fail to disarm") then has_failed = true end
    end
    if gone > 0 and not has_failed then return gone end
  end
  return nil, "A trap is still armed."
end

game.command("traps", function(times)
  local disarmed = 0
  for _ = 1, tonumber(times) or 8 do
    game.send("search")
    if game.wait_message("^You spot", 0) then
      local gone, trouble = disarm()
      if not gone then return game.print(trouble) end
      disarmed = disarmed + gone
    end
  end
  game.print(disarmed == 0 and "No trap was found." or "Traps disarmed: " .. disarmed .. ".")
end)
