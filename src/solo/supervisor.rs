//! The process that runs a private world for as long as its stdin stays open.
//!
//! The kernel closes that pipe however the client ends, so no way out skips the saving.
//! Between start and stop every thread here blocks without a timeout.

use std::io::{self, Write};
use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use super::backups::Backups;
use super::folder::WorldFolder;
use super::installation::{DATA, Installation, STOCK_CONF};
use super::proxy::Proxy;
use super::server::Server;
use super::{WARNING, tutorial};
use crate::text::stderr;

/// The server notices a lost connection only when that character may act again.
const LOGOUT_TIMEOUT: Duration = Duration::from_secs(20);

/// Runs a private world until stdin closes, after printing its address
#[derive(Debug, clap::Args)]
pub struct SupervisorArgs {
    /// The folder that holds the world's settings and saved games
    #[arg(long, value_name = "DIR")]
    pub world: PathBuf,
    /// The tree that holds usr/sbin/crossfire-server
    #[arg(long, value_name = "DIR")]
    pub server_root: PathBuf,
    /// Keep rolling backups of the world in this folder
    #[arg(long, value_name = "DIR")]
    pub backups: Option<PathBuf>,
    /// Run without this plugin, such as citylife; `All` names every one
    #[arg(long, value_name = "NAME")]
    pub disable_plugin: Vec<String>,
}

/// Runs the world. This takes over the process: its session, signals, stdin and working folder.
pub fn supervise(args: SupervisorArgs) -> Result<()> {
    // Detaches from the terminal's signals. This fails only if a shell made us a process group leader.
    let _ = rustix::process::setsid();

    let installation = Installation::at(&args.server_root)?;
    let world = WorldFolder::claim(&args.world)?;
    world.prepare(&installation.root.join(STOCK_CONF))?;
    let backed_up = args.backups.map_or(Ok(()), |it| Backups(it).roll(&world, Timestamp::now()));
    let mended = tutorial::restore_scripts(&world.path, &installation.root.join(DATA));
    let failures = [
        backed_up.context("The world was not backed up"),
        mended.context("The tutorial house may lack its dialogue"),
    ];

    let mut signals = Signals::new([SIGTERM, SIGINT, SIGHUP, SIGQUIT, SIGCHLD])?;
    let mut server = Server::start(&world, &installation, &args.disable_plugin)?;
    let proxy = Proxy::open(server.address).context("cannot open a port on 127.0.0.1")?;
    let failures = failures.into_iter().filter_map(|it| Some(format!("{:#}", it.err()?)));
    for warning in server.warnings.iter().cloned().chain(failures) {
        stderr::print(&format!("{WARNING}{warning}"));
    }
    world.publish_address(proxy.address)?;
    let served = serve(&mut server, &proxy, &mut signals);
    world.remove_address();
    served?;

    let everyone_saved = proxy.close(LOGOUT_TIMEOUT)?;
    server.stop()?;
    ensure!(everyone_saved, "a character could not be logged out; it resumes from its last save");
    Ok(())
}

/// Returns when it is time to stop, or with an error if the server dies first.
fn serve(server: &mut Server, proxy: &Proxy, signals: &mut Signals) -> Result<()> {
    writeln!(io::stdout(), "{}", proxy.address).context("cannot announce the address")?;
    let watch = signals.handle();
    thread::Builder::new().spawn(move || {
        let _ = io::copy(&mut io::stdin(), &mut io::sink());
        watch.close();
    })?;
    for _ in signals.forever().take_while(|&signal| signal == SIGCHLD) {
        server.check_running()?;
    }
    server.check_running()
}
