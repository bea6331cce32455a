//! What invented servers without accounts say: a greeting, a login by questions, and a scene.

type Stages = [&'static [&'static [u8]]; 3];

const QUESTION: &[&[u8]] = &[b"addme_success", b"query 0 What is your name?\n:"];

const SCENE: &[&[u8]] = &[
    b"player \0\0\0\x07\0\0\x30\0\0\0\0\x01\x04Vera",
    b"face \0\x01woodfloor.111",
    b"face \0\x02wall_A.111",
    b"face1 \0\x03\0\0\0\x09kobold.111",
    b"item \0\0\0\x07\0\0\0\x14\0\0\x80\x02\0\0\x05\xdc\0\0\0\x02\x05flail",
    b"item1 \0\0\0\0\0\0\0\x1e\0\0\0\0\0\0\0\x63\0\0\0\x01\x08two kegs\0\0\0\0\0\0\x02",
    b"stats \x01\0\x1f\x02\0\x2b\x0b\0\x01\0\0\x76\0\0\0\x05\x77\0\x02\x11\0\0\xc3\x50",
    b"map \x01\xff\0\x03\xbd\0\x02\x30\xb1\x80\x01\x30\x31\x3c\xbd",
];

/// Without `setup`, without acknowledgements, and with `map1a`.
pub const SERVERS: [Stages; 3] = [
    [&[b"version 1021 1022 Test Server\n"], QUESTION, SCENE],
    [&[b"version 1020"], QUESTION, SCENE],
    [
        &[
            b"version 1023 1027 Test Server\n",
            b"setup map1acmd 1 facecache 1 newmapcmd 1 exp64 FALSE",
            b"setup mapsize  17x13",
            b"setup mapsize 17x13",
        ],
        QUESTION,
        SCENE,
    ],
];

pub const HAPPENINGS: &[&[u8]] = &[
    b"map_scroll 1 -1",
    b"map \x3c\x02\0\x03\0\x01\x3d\0",
    b"map1 \x20\x6f\x80\0\x01\0\x02\0\x03\x24\x60",
    b"map1a \x48\xe1\0\x03\x20\x54\0\x04",
    b"drawinfo 3 Caf\xe9 \x9b2J\x1b]0;x\x07\xe2\x80\xae",
    b"pixmap \0\0\0\x04\0\0\0\x43/* XPM */\nstatic char*moss_111_xpm[]={\n\"1 1 1 1\",\n\". c red\",\n\".\"};\n",
    b"bitmap \0\0\0\x05\x03\0\
        xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\0\0\0\0\0\0\0\0\0\0\0\0<<<<<<<<<<<<<<<<<<<<<<<<",
    b"image \0\0\0\x06\0\0\0\x04\x89PNG",
    b"map \xff\0\x04\xbb\x80\x05\xbb",
    b"query 4 What is your password?",
    b"query 2 [y] to roll new stats [n] to use stats",
    b"addme_failed",
];
