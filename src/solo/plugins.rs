//! Makes the server's plugins load. They run the maps' dialogue, quests, banks and animations.
//!
//! The server reads them from a folder that is compiled in, and Debian 12's Python plugin imports a
//! function that its Python lacks. So the world gets copies of both, each with one name changed.

use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::folder::RUNTIME;
use super::installation::{DATA, Installation, PROGRAM, PYTHON_PLUGIN};
use super::remove_tree;

/// The functions take the same arguments. `sitecustomize.py` sees to it that neither is called.
const DROPPED_FUNCTION: &[u8] = b"PyUnicode_EncodeRawUnicodeEscape\0";
const STAND_IN: &[u8] = b"PyUnicode_FromWideChar\0";

const SITECUSTOMIZE: &str = include_str!("sitecustomize.py");

/// Python makes relative paths absolute, but root's home is closed to the server's user.
const WORKING_FOLDER: &str = "/proc/self/cwd";

/// Copies the server and its plugins into `world`, and returns the server's path within it.
pub(super) fn copy_into(world: &Path, installation: &Installation) -> Result<PathBuf> {
    let stock = installation.plugin_parent().context("its files include none")?;
    let mut program = fs::read(installation.root.join(PROGRAM))?;
    let compiled_in = [b"/", stock.as_os_str().as_bytes(), b"\0"].concat();
    // The end stays, because the linker may have made another string of it.
    let ours = format!("{RUNTIME:/<0$}/crossfire\0", compiled_in.len() - "/crossfire\0".len());
    overwrite(&mut program, &compiled_in, ours.as_bytes())
        .with_context(|| format!("it does not look for them in /{}", stock.display()))?;

    let runtime = world.join(RUNTIME);
    let plugins = runtime.join("crossfire/plugins");
    remove_tree(&runtime)?;
    fs::create_dir_all(&plugins)?;
    for entry in fs::read_dir(installation.root.join(stock).join("plugins"))? {
        let entry = entry?;
        if entry.path().extension() == Some("so".as_ref()) {
            let mut plugin = fs::read(entry.path())?;
            if entry.file_name() == PYTHON_PLUGIN {
                let _absent_from_mended_builds = overwrite(&mut plugin, DROPPED_FUNCTION, STAND_IN);
            }
            fs::write(plugins.join(entry.file_name()), plugin)?;
        }
    }
    fs::write(runtime.join("sitecustomize.py"), SITECUSTOMIZE)?;
    let copy = Path::new(RUNTIME).join("crossfire-server");
    let mut executable = OpenOptions::new();
    executable.write(true).create_new(true).mode(0o755);
    executable.open(world.join(&copy))?.write_all(&program)?;
    Ok(copy)
}

/// Writes `new`, which is no longer, over the start of `old`. `None` if there is no `old`.
fn overwrite(file: &mut [u8], old: &[u8], new: &[u8]) -> Option<()> {
    let start = file.windows(old.len()).position(|bytes| bytes == old)?;
    file[start..][..new.len()].copy_from_slice(new);
    Some(())
}

/// For a server that works in the world's folder, and reaches its own tree as `alias`.
pub(super) fn python_environment(
    installation: &Installation,
    alias: &Path,
) -> Vec<(&'static str, OsString)> {
    let tree = Path::new(WORKING_FOLDER).join(alias);
    let scripts = tree.join(DATA).join("maps/python");
    let mut environment = vec![
        ("PYTHONPATH", format!("{WORKING_FOLDER}/{RUNTIME}:{}", scripts.display()).into()),
        ("PYTHONDONTWRITEBYTECODE", "1".into()),
        ("PYTHONNOUSERSITE", "1".into()),
        // Scripts read each other in the locale's encoding.
        ("LC_CTYPE", "C.UTF-8".into()),
    ];
    environment.extend(installation.python_home().map(|it| ("PYTHONHOME", tree.join(it).into())));
    environment
}

/// A warning for each plugin that the server could not load.
pub(super) fn failures(log: &str) -> impl Iterator<Item = String> {
    log.lines().filter_map(|line| {
        let (path, cause) = line.split_once("Error trying to load ")?.1.split_once(": ")?;
        let cause = cause.trim_start_matches(path).trim_start_matches(": ");
        Some(match path.rsplit('/').next()? {
            PYTHON_PLUGIN => format!(
                "Most dialogue, quests, banks and the post office are off, because the server's \
                 Python plugin did not load: {cause}"
            ),
            plugin => format!("The server's plugin {plugin} did not load: {cause}"),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::super::folder::tests::folder_with;
    use super::*;

    const STOCK_PROGRAM: &str = "..\0/usr/lib/a-linux-b/crossfire\0..";
    const STOCK_PLUGIN: &str = "..\0PyUnicode_EncodeRawUnicodeEscape\0..";
    const PLUGIN: &str = "usr/lib/a-linux-b/crossfire/plugins/cfpython.so";

    fn read(path: PathBuf) -> String {
        fs::read_to_string(path).unwrap()
    }

    #[test]
    fn copies_are_changed_in_place_and_the_originals_not_at_all() {
        let tree = folder_with(&[(PROGRAM, STOCK_PROGRAM), (PLUGIN, STOCK_PLUGIN)]);
        let world = folder_with(&[("runtime/crossfire/plugins/stale.so", "")]);
        let program = copy_into(world.path(), &Installation { root: tree.path().into() }).unwrap();

        assert_eq!(read(world.path().join(program)), "..\0runtime////////////crossfire\0..");
        let plugins = world.path().join("runtime/crossfire/plugins");
        assert_eq!(read(plugins.join(PYTHON_PLUGIN)), "..\0PyUnicode_FromWideChar\0odeEscape\0..");
        assert!(!plugins.join("stale.so").exists());
        assert_eq!(read(tree.path().join(PROGRAM)), STOCK_PROGRAM);
        assert_eq!(read(tree.path().join(PLUGIN)), STOCK_PLUGIN);
    }

    #[test]
    fn a_server_that_looks_elsewhere_is_not_copied() {
        let (tree, world) = (folder_with(&[(PROGRAM, "/opt"), (PLUGIN, "")]), folder_with(&[]));
        let error = copy_into(world.path(), &Installation { root: tree.path().into() });
        assert!(error.unwrap_err().to_string().ends_with("in /usr/lib/a-linux-b/crossfire"));
    }

    #[test]
    fn a_failure_names_the_plugin_and_its_cause() {
        let log = "[II] plugins: loading a.so\n\
            [EE] Error trying to load r//a.so: r//a.so: undefined symbol: f\n\
            [EE] Error trying to load r//cfpython.so: libpython9.so: not found\n";
        let warnings = Vec::from_iter(failures(log));
        assert_eq!(warnings[0], "The server's plugin a.so did not load: undefined symbol: f");
        assert!(warnings[1].ends_with("Python plugin did not load: libpython9.so: not found"));
        assert_eq!(warnings.len(), 2);
    }
}
