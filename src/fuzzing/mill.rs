//! What an invented server says, from its greeting to a scene in a mill.

pub const LOADING: &[&[u8]] = &[
    b"version 1023 1029 Test Server\n",
    b"setup map2cmd 1 loginmethod 2 mapsize 25x25",
    b"replyinfo motd\nWelcome to the [b]Test Marches[/b].\n\0",
    b"replyinfo news\n%Flour\nIt is dear.\0",
    b"replyinfo rules\nBe kind.\0",
    b"replyinfo skill_info\n140:whittling\n141:kindling\n",
    b"replyinfo spell_paths\n1:Embers\n2:Rime\n",
    b"replyinfo exp_table\n\0\x03\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x07\xd0",
    b"replyinfo startingmap\n\x01\0\x04mill\x02\0\x08The mill\x03\0\x05Dusty",
    b"replyinfo newcharinfo\n\x0cV points 84\0\x11V statrange 3 18\0\
        \x27V statname Str Dex Con Wis Cha Int Pow\0",
    b"replyinfo race_list\n|newt",
    b"replyinfo class_list\n|miller",
    b"replyinfo race_info newt\nname \x04newtmsg \0\x05Damp.stats \x05\0\x02\x16\xff\xff\0",
    b"replyinfo class_info miller\nname \x06millerstats \x05\0\x01\0\
        choice \x04tool\x05Which\x05flail\x05Flail\x06sickle\x06Sickle\0",
];

pub const CHARACTERS: &[u8] =
    b"accountplayers \x01\x05\x01Vera\x07\x02miller\x05\x03newt\x03\x04\0\x03\0";

pub const SCENE: &[&[u8]] = &[
    b"player \0\0\0\x07\0\0\x30\0\0\0\0\x01\x04Vera",
    b"face2 \0\x01\0\0\0\0\0woodfloor.111",
    b"face2 \0\x02\0\0\0\0\0wall_A.111",
    b"face2 \0\x03\0\0\0\0\0kobold.111",
    b"anim \0\x01\0\0\0\x03\0\x02",
    b"newmap",
    b"map2 \x51\x40\x50\0\x01\xff\x55\x40\x50\0\x01\x21\x80\xff\x59\x40\x50\0\x01\x56\0\x03\xff\
        \x51\x30\x50\0\x01\x52\0\x02\xff\x55\x50\x50\0\x01\x76\x80\x01\x02\xe2\x05\x01\x03Ada\xff",
    b"item2 \0\0\0\x07\0\0\0\x14\0\0\x80\x02\0\0\x05\xdc\0\0\0\x02\x0cflail\0flails\0\0\0\0\0\0\x01\0\x64\
        \0\0\0\x17\0\0\x02\0\0\0\x01\x2c\0\0\0\x03\x07oatcake\0\0\0\0\0\0\x03\x02\x59",
    b"item2 \0\0\0\0\0\0\0\x1e\0\0\x20\0\0\0\x23\x28\0\0\0\x02\x05chest\0\0\0\0\0\0\x01\0\x33",
    b"stats \x01\0\x1f\x02\0\x2b\x03\0\x08\x04\0\x0a\x12\x03\x98\x0c\0\x01\x64\0\x0c\
        \x1a\0\x03\0\0\x8d\x01\0\0\0\0\0\0\x01\0\x15\x0cPlayer: Vera",
    b"addspell \0\0\0\x32\0\x01\0\0\0\x05\0\0\0\x04\x8d\0\0\0\x01\0\0\0\0\x06kindle\0\x06Burns.\x02\0",
    b"addquest \0\0\0\x01\0\x05Wheel\0\0\0\0\0\0\0\0\0\0\0\x06Stuck.",
    b"addknowledge \0\0\0\x01\0\x06recipe\0\x08Oatcakes\0\0\0\0",
];

/// A packet of each other kind.
pub const HAPPENINGS: &[&[u8]] = &[
    "drawextinfo 0 15 2 Ada tells you: [b]粉[/b] e\u{301}\x1b]0;x\x07\u{9b}2J\u{202e}\nbye".as_bytes(),
    "face2 \0\x04\0\0\0\0\x01quern\u{202e}\x1b.x11".as_bytes(),
    b"map2 \x40\xf1\x59\x50\0\x57\0\x04\xff",
    b"image2 \0\0\0\x04\0\0\0\0\x04\x89PNG",
    b"upditem \xff\0\0\0\x14\0\0\0\x1e\0\0\0\0\0\0\0\x09\0\0\0\x01\x07\xe2\x80\xaeaxe\x1b\0\0\0\0\0\0\x02",
    b"delitem \0\0\0\x17",
    b"delinv 0",
    b"updspell \x07\0\0\0\x32\0\x01\0\x02\0\x03",
    b"delspell \0\0\0\x32",
    b"updquest \0\0\0\x01\x01\0\x05Done.",
    b"pickup \x80\0\0\x13",
    b"magicmap 3 2 1 1 AAA\x07\x07\0",
    b"comc \0\x01\0\0\0\x78",
    b"tick \0\0\0\x09",
    b"sound2 \xfe\x03\0\x19\x04\x0bgate moving\x06sluice",
    b"setup mapsize 11x11",
    b"query 4 Who goes there?",
    b"failure accountlogin Wrong password",
];
