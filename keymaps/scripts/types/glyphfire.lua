---@meta
-- Types of glyphfire's Lua API, for the Lua language server. docs/scripting.md is the guide.

---@class glyphfire.Stats
---@field hp integer
---@field max_hp integer
---@field mana integer
---@field max_mana integer
---@field grace integer
---@field max_grace integer
---@field food integer
---@field level integer
---@field exp integer
---@field str integer
---@field dex integer
---@field con integer
---@field int integer
---@field wis integer
---@field pow integer
---@field cha integer
---@field wc integer
---@field ac integer
---@field damage integer
---@field armour integer
---@field item_power integer
---@field golem_hp integer
---@field golem_max_hp integer
---@field speed integer Times 100,000
---@field weapon_speed integer Times 100,000
---@field overload integer Times 100,000
---@field weight integer Grams carried
---@field weight_limit integer Grams
---@field money integer In silver, without what is in a closed container
---@field unpaid integer The known prices of the unpaid goods that are carried, in silver
---@field attuned integer Spell paths, as bits
---@field repelled integer Spell paths, as bits
---@field denied integer Spell paths, as bits
---@field conditions integer Bits; only newer servers send them
---@field latches integer Bits: 1 while firing, 2 while running
---@field name string
---@field title string
---@field god string
---@field range string What firing would use
---@field resistances table<string, integer> In percent
---@field skills table<string, { level: integer, exp: integer }>

---@class glyphfire.Item
---@field tag integer
---@field name string
---@field plural string
---@field count integer
---@field weight? integer Grams for one; nil if it cannot be lifted
---@field type integer The server's sorting number
---@field applied boolean
---@field blessed boolean
---@field cursed boolean
---@field damned boolean
---@field locked boolean
---@field magic boolean
---@field open boolean
---@field unidentified boolean
---@field unpaid boolean
---@field poisonous boolean Whether a food or a drink is known to do harm
---@field facts? glyphfire.ItemFacts nil until the server has described the item

---@class glyphfire.ItemFacts
---@field numbers table<string, number> By the server's names: `dam`, `ac`, `armour`, `resist fire` and so on
---@field traits string[] Such as `Attacks: physical`
---@field spell? string
---@field worth? integer The character's guess for the whole stack, in silver
---@field price? integer What this shop asks or offers for the whole stack, in silver
---@field text string[] The lines that were not understood

---@class glyphfire.Spell
---@field name string
---@field level integer
---@field mana integer
---@field grace integer
---@field damage integer
---@field skill? string

---@alias glyphfire.Class "floor"|"water"|"wall"|"door"|"exit"|"building"|"scenery"|"item"|"creature"|"generator"|"effect"

---@class glyphfire.Sighting
---@field name string
---@field class glyphfire.Class
---@field x integer Tiles east of you
---@field y integer Tiles south of you
---@field distance integer
---@field is_player boolean
---@field attitude? "hostile"|"peaceful"|"pet"|"player" Only for a creature
---@field health? integer In percent, if the server shows it

---@class glyphfire.Tile
---@field in_sight boolean
---@field blocks boolean
---@field things { name: string, class: glyphfire.Class, kind: string }[] Topmost first

---@class glyphfire.Map
---@field id string The map's path
---@field name string

---@class glyphfire.Found
---@field name string
---@field kind "note"|"place"|"map"|"sign"|"item"
---@field map string The map's path
---@field map_name string
---@field x? integer Tiles east of you; nil if it is not known how its map lies to yours
---@field y? integer Tiles south of you
---@field distance? integer Roughly in steps; nil if no exits are known to lead there

---@class glyphfire.Message
---@field text string
---@field channel "chat"|"story"|"combat"|"other"
---@field color integer
---@field type integer
---@field subtype integer

---@class glyphfire.Sound
---@field action string Such as "step" or "gate moving", or the name of a spell or a fighting skill
---@field source string What made the sound; for a player, the race
---@field kind "living"|"spell"|"item"|"ground"|"hit"|"hit_by"|"other"
---@field x integer Steps east of you
---@field y integer Steps south of you
---@field distance integer
---@field direction string Such as "northeast", or "here"
---@field volume integer In percent

---A table that is saved for this character, from one game to the next.
---@type table<string, any>
store = {}

---@class glyphfire.Game
---@field stats glyphfire.Stats Always current
game = {}

---What you carry outside containers.
---@return glyphfire.Item[]
function game.inventory() end

---What lies under you.
---@return glyphfire.Item[]
function game.ground() end

---What is in the open container, if one is open.
---@return glyphfire.Item[]?
function game.container() end

---The spells that you know.
---@return glyphfire.Spell[]
function game.spells() end

---Creatures, items and exits in sight, nearest first.
---@return glyphfire.Sighting[]
function game.in_view() end

---The tile `x` east and `y` south of you, as you see or remember it.
---@param x integer
---@param y integer
---@return glyphfire.Tile
function game.tile(x, y) end

---Where you are, counted from where you entered this map.
---@return { x: integer, y: integer }
function game.position() end

---The map that you are on, once the server has named it; nil if the server names no maps.
---@return glyphfire.Map?
function game.map() end

---The remembered places, notes, maps, signs and items that match, nearest first.
---@param text string
---@return glyphfire.Found[]
function game.find(text) end

---The remembered notes, buildings and exits, nearest first.
---@return glyphfire.Found[]
function game.places() end

---@class glyphfire.Player
---@field name string? Missing if the server's format does not begin with the name
---@field text string The whole entry

---@class glyphfire.Party
---@field name string
---@field leader string
---@field is_yours boolean
---@field members glyphfire.Player[]? Only for your own party

---Asks the server who is playing, and waits for the answer.
---@return glyphfire.Player[]
function game.players() end

---Asks the server which parties there are, and waits for the answer.
---@return glyphfire.Party[]
function game.parties() end

---Seconds since the scripts began.
---@return number
function game.now() end

---Shows a message to you alone.
---@param ... any
function game.print(...) end

---Sets a line under the vitals; nil removes it.
---@param text string?
---@param key? string Names the line, so that a script can show several
function game.status(text, key) end

---Sends one command to the server, and waits for its acknowledgement.
---@param command string
---@param count? integer
function game.send(command, count) end

---Runs one of the client's actions, or else a server command, and waits for the acknowledgement.
---@param line string
function game.run(line) end

---Runs `go TEXT`, `resume`, `follow-road`, `<`, `>` or `explore`, and waits until the journey ends.
---@param line string
---@return boolean ok False if it has stopped short
---@return string reason May be empty
function game.travel(line) end

---Takes one turn against the target or the nearest enemy, once the last turn has shown.
---@return boolean ok False with nothing to fight, or too little health
---@return string reason May be empty
function game.fight() end

---Like `game.fight`, with what is ready to fire.
---@return boolean ok
---@return string reason May be empty
function game.shoot() end

---Waits until health, mana and grace are full.
---@param pray? boolean
---@return boolean ok False if it has stopped short
---@return string reason
function game.rest(pray) end

---Wears, eats, reads or takes off exactly this item.
---@param item glyphfire.Item
---@param count? integer
function game.apply(item, count) end

---Asks the server about the item.
---@param item glyphfire.Item
function game.examine(item) end

---Drops the item, unless it is locked.
---@param item glyphfire.Item
---@param count? integer
function game.drop(item, count) end

---Picks the item up.
---@param item glyphfire.Item
---@param count? integer
function game.take(item, count) end

---Puts the item in the open container.
---@param item glyphfire.Item
---@param count? integer
function game.put(item, count) end

---Marks the item, for a skill to use.
---@param item glyphfire.Item
function game.mark(item) end

---Waits while the game goes on.
---@param seconds number
function game.wait(seconds) end

---Waits until the condition holds. Returns false if the time runs out first.
---@param condition fun(): any
---@param seconds? number
---@return boolean
function game.wait_until(condition, seconds) end

---Waits for a matching message since the last command, and returns its captures, or nil if the time runs out.
---@param pattern string
---@param seconds? number
---@return string? ...
function game.wait_message(pattern, seconds) end

---Calls the handler each time the event happens.
---@overload fun(event: "message", handler: fun(message: glyphfire.Message))
---@overload fun(event: "item", handler: fun(item: glyphfire.Item, change: "added"|"changed"|"removed"))
---@overload fun(event: "creature", handler: fun(creature: glyphfire.Sighting))
---@overload fun(event: "sound", handler: fun(sound: glyphfire.Sound))
---@param event "stats"|"map"
---@param handler fun()
function game.on(event, handler) end

---Calls the handler with the captures of each message that matches.
---@param pattern string
---@param handler fun(...: string)
function game.trigger(pattern, handler) end

---Defines a command, to type or to bind.
---@param name string
---@param handler fun(argument: string)
function game.command(name, handler) end

---Defines a command that runs a line of commands separated by `;`.
---@param name string
---@param line string
function game.alias(name, line) end
