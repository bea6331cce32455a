# The server's Python runs this at its start. glyphfire rewrites the copy in a world at every start.

import os
import string
import sys

import cjson


# Given a str, the plugin's decoder calls a function that Python 3.11 dropped. Given bytes, it does not.
def decode(json, *arguments, decode_bytes=cjson.decode, **options):
    if isinstance(json, str):
        json = json.encode("raw_unicode_escape")
    return decode_bytes(json, *arguments, **options)


cjson.decode = decode

# Banks and mail are kept with `shelve`, which takes the best database that this Python has. Another
# Python may lack that one, so only `dbm.dumb` is left, which all of them have.
sys.modules.update(dict.fromkeys(["dbm.sqlite3", "dbm.gnu", "dbm.ndbm", "dbm.bsd"]))

# Some scripts were never ported from Python 2.
string.split, string.lower, string.find, string.atoi = str.split, str.lower, str.find, int
string.join = lambda words, separator=" ": separator.join(words)

# Debian's maps lack the list of guilds. Reading it would end the start-up scripts, in some
# orders before `dip`, `give` and the other scripted commands are registered.
import CFGuilds

if not os.path.exists(os.path.join(os.path.dirname(CFGuilds.__file__), "../templates/guild/GuildList")):
    CFGuilds.GuildUpdate = lambda: None
