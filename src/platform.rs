//! Everything that differs between Unix and Windows.

pub use imp::*;

/// What becomes of a process's parent id when the parent ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OrphanParent {
    /// Another process adopts it.
    Replaced,
    /// It keeps the id, which a new process may then get.
    Kept,
}

pub const ORPHAN_PARENT: OrphanParent =
    if cfg!(windows) { OrphanParent::Kept } else { OrphanParent::Replaced };
pub const HAS_SIGNALS: bool = cfg!(unix);

#[cfg(unix)]
mod imp {
    use std::{
        fs::{File, Metadata},
        io,
        os::unix::fs::{MetadataExt, PermissionsExt},
        path::Path,
    };

    pub const SHELL: [&str; 2] = ["sh", "-c"];
    pub const NULL_DEVICE: &str = "/dev/null";
    pub const PATH_SEPARATOR: &str = ":";
    pub const PROGRAM_SUFFIXES: &[&str] = &[""];

    pub fn add_arguments(command: &mut tokio::process::Command, words: &[String]) {
        command.args(&words[1..]);
    }

    /// A command from the config, as its words are to be read.
    pub fn command_text(text: &str) -> String {
        text.to_owned()
    }

    pub fn make_writable(folder: &Path) {
        let _ = std::fs::set_permissions(folder, std::fs::Permissions::from_mode(0o700));
    }

    /// Gives the child a session of its own: a group to signal, and no terminal to prompt on.
    pub fn detach(command: &mut tokio::process::Command) {
        // SAFETY: setsid is async-signal-safe and touches no memory.
        unsafe {
            command.pre_exec(|| {
                libc::setsid();
                Ok(())
            });
        }
    }

    /// Asks a process group to end. Playwright cleans up on SIGINT, and not always on SIGTERM.
    pub fn interrupt_group(leader: u32) {
        signal_group(leader, libc::SIGINT);
    }

    pub fn kill_group(leader: u32) {
        signal_group(leader, libc::SIGKILL);
    }

    fn signal_group(leader: u32, signal: i32) {
        if let Ok(leader @ 2..) = i32::try_from(leader) {
            // SAFETY: killpg takes plain numbers.
            unsafe { libc::killpg(leader, signal) };
        }
    }

    pub fn link(target: &Path, link: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, link)
    }

    /// Best effort: only root may give a file away.
    pub fn copy_owner(from: &Metadata, to: &File) {
        let _ = std::os::unix::fs::fchown(to, Some(from.uid()), Some(from.gid()));
    }

    /// A handle whose lock stands for `folder`, and which leaves no file in it.
    pub fn folder_lock(folder: &Path) -> io::Result<File> {
        File::open(folder)
    }
}

#[cfg(windows)]
mod imp {
    use std::{
        fs::{self, File, Metadata},
        io,
        path::Path,
    };

    pub const SHELL: [&str; 2] = ["cmd", "/C"];
    pub const NULL_DEVICE: &str = "NUL";
    pub const PATH_SEPARATOR: &str = ";";
    pub const PROGRAM_SUFFIXES: &[&str] = &[".exe", ".cmd", ".bat", ""];

    /// cmd does not know the quoting that other programs do.
    pub fn add_arguments(command: &mut tokio::process::Command, words: &[String]) {
        match words {
            [program, flag, text] if [program.as_str(), flag.as_str()] == SHELL => {
                command.raw_arg(format!("/S /C \"{text}\""))
            }
            _ => command.args(&words[1..]),
        };
    }

    /// A backslash is part of a path here, and escapes nothing.
    pub fn command_text(text: &str) -> String {
        text.replace('\\', "/")
    }

    /// Removing a folder ignores the read-only mark here.
    pub fn make_writable(_folder: &Path) {}

    pub fn detach(command: &mut tokio::process::Command) {
        const CREATE_NO_WINDOW: u32 = 0x0800_0000;
        command.creation_flags(CREATE_NO_WINDOW);
    }

    /// Windows has no process groups to signal. A tree is interrupted through a file, and its
    /// members are ended one by one.
    pub fn interrupt_group(_leader: u32) {}

    pub fn kill_group(_leader: u32) {}

    pub fn link(target: &Path, link: &Path) -> io::Result<()> {
        if target.is_file() {
            fs::copy(target, link).map(drop)
        } else {
            std::os::windows::fs::symlink_dir(target, link)
        }
    }

    pub fn copy_owner(_from: &Metadata, _to: &File) {}

    pub fn folder_lock(folder: &Path) -> io::Result<File> {
        let name = crate::text::digest(&folder.to_string_lossy());
        File::create(std::env::temp_dir().join(format!("fixwright-{name}.lock")))
    }
}
