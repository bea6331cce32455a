-- `pray` prays until your grace is full. It stops if you are hurt.

game.command("pray", function()
  local skill = game.stats.skills.praying
  if not skill or skill.level == 0 then return game.print("You do not know how to pray.") end
  while game.stats.grace < game.stats.max_grace do
    local hp = game.stats.hp
    game.send("use_skill praying")
    if game.stats.hp < hp then return game.print("You are hurt, and stop praying.") end
  end
  game.print("Your grace is full.")
end)
