//! A server that shows whatever it is told to, and answers at once.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use crate::support::plenty;
use crate::support::tap::on_the_wire;

pub const VIEW: i32 = 25;

pub type Packets = Vec<Vec<u8>>;

#[derive(Default)]
pub struct State {
    /// The answer to `mapinfo`.
    pub map: String,
    /// What the next login or `apply` shows.
    pub next_map: Packets,
    client: Option<TcpStream>,
    first_step: Option<Instant>,
}

pub struct Mock {
    pub address: String,
    state: Arc<Mutex<State>>,
}

fn hit_points(count: u8) -> Vec<u8> {
    [b"stats \x02\0\x20\x01\0", &[count][..]].concat()
}

impl State {
    pub fn says(&mut self, packets: &[Vec<u8>]) -> io::Result<()> {
        self.client.as_ref().unwrap().write_all(&on_the_wire(packets))
    }

    fn answer(&mut self, packet: &[u8]) -> Packets {
        let text = String::from_utf8_lossy(packet);
        match text.split_once(' ').unwrap_or_default() {
            ("setup", options) => {
                vec![format!("setup {}", options.replace("0x0", &format!("{VIEW}x{VIEW}"))).into()]
            }
            ("requestinfo", "exp_table") => vec![b"replyinfo exp_table\n\0\x01".into()],
            ("requestinfo", subject) => vec![format!("replyinfo {subject}\n").into()],
            ("accountlogin", _) => vec![b"accountplayers \x01\x05\x01Vera\0".into()],
            ("accountplay", _) => {
                let player = b"player \0\0\0\x07\0\0\x30\0\0\0\0\x02\x04Vera".into();
                [vec![player, hit_points(32)], std::mem::take(&mut self.next_map)].concat()
            }
            ("askface", face) => vec![plenty::picture(face.parse().unwrap(), 32)],
            ("ncom", _) => {
                let done = [b"comc ", &packet[5..7], &[0, 0, 0, 120]].concat();
                match &packet[11..] {
                    b"mapinfo" => vec![format!("drawextinfo 0 10 0 {}", self.map).into(), done],
                    b"apply" => {
                        [vec![b"newmap".into(), done], std::mem::take(&mut self.next_map)].concat()
                    }
                    // A wound ends the journey.
                    _ => {
                        self.first_step.get_or_insert_with(Instant::now);
                        vec![hit_points(16), done, hit_points(32)]
                    }
                }
            }
            _ => Vec::new(),
        }
    }
}

fn serve(mut client: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    client.set_nodelay(true)?;
    client.write_all(&on_the_wire(&[b"version 1023 1029 Test Server\n".into()]))?;
    state.lock().unwrap().client = Some(client.try_clone()?);
    loop {
        let mut length = [0; 2];
        client.read_exact(&mut length)?;
        let mut packet = vec![0; u16::from_be_bytes(length).into()];
        client.read_exact(&mut packet)?;
        let mut state = state.lock().unwrap();
        let answer = state.answer(&packet);
        state.says(&answer)?;
    }
}

impl Mock {
    pub fn start() -> Self {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::default());
        let mock = Self { address: listener.local_addr().unwrap().to_string(), state };
        let state = Arc::clone(&mock.state);
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let _ = serve(client, &state);
                state.lock().unwrap().client = None;
            }
        });
        mock
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    /// When the first step came since this was last asked.
    pub fn first_step(&self) -> Option<Instant> {
        self.state().first_step.take()
    }
}
