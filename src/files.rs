//! Reading and writing files as people save them, and keeping paths inside a folder.

use std::{
    fs,
    io::{self, Read, Write},
    path::Path,
};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::error::{IoContext, Result};

/// Reads a regular file of at most `limit` bytes. A pipe or device would block or never end.
pub fn read_bounded(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {} KB", limit >> 10)));
    }
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Replaces `path` in one step, keeping its permissions.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let mut file = tempfile::Builder::new().suffix(".tmp").tempfile_in(folder)?;
        file.write_all(bytes)?;
        if let Ok(metadata) = fs::metadata(path) {
            crate::platform::copy_owner(&metadata, file.as_file());
            file.as_file().set_permissions(metadata.permissions())?;
        }
        file.as_file().sync_data()?;
        file.persist(path).map(drop).map_err(|failure| failure.error)
    };
    write().doing("write", path)
}

/// Writes into the file itself, which keeps its permissions and links, and makes its folder if need be.
pub fn write_in_place(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(path, bytes)
}

/// A folder that we make ignores itself, so that what is in it never ends up in a commit.
pub fn create_ignored_folder(folder: &Path) -> Result<()> {
    if !folder.is_dir() {
        fs::create_dir_all(folder).doing("create", folder)?;
        fs::write(folder.join(".gitignore"), "*\n").doing("write into", folder)?;
    }
    Ok(())
}

/// Removes a file, link or folder. One that is already gone is no error.
pub fn remove(path: &Path) -> Result<()> {
    let removed = fs::symlink_metadata(path).and_then(|metadata| {
        if !metadata.is_dir() {
            return fs::remove_file(path);
        }
        // Some tools, such as Go's, make their caches read-only.
        fs::remove_dir_all(path).or_else(|_| {
            open_up(path);
            fs::remove_dir_all(path)
        })
    });
    match removed {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other.doing("remove", path),
    }
}

fn open_up(folder: &Path) {
    crate::platform::make_writable(folder);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|it| it.file_type().is_ok_and(|it| it.is_dir()))
        .for_each(|it| open_up(&it.path()));
}

/// The error reads on from a colon.
pub fn read_json(file: &Path, limit: u64) -> std::result::Result<serde_json::Value, String> {
    let bytes = read_bounded(file, limit).map_err(|cause| format!("{cause}."))?;
    let text = TextFile::decode(&bytes).ok_or("it is not UTF-8. Save it as UTF-8.")?.text;
    crate::types::parse_json(&text).map_err(|cause| format!("it is not valid JSON ({cause})."))
}

/// Decoded text that remembers its byte order mark, so that it can be saved as it came.
#[derive(Default)]
pub struct TextFile {
    pub text: String,
    marked_as: Option<&'static Encoding>,
}

impl TextFile {
    /// `None` when the bytes are neither UTF-8 nor UTF-16 with a byte order mark.
    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let mark = Encoding::for_bom(bytes);
        let (encoding, start) = mark.unwrap_or((UTF_8, 0));
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[start..])?;
        Some(Self { text: text.into_owned(), marked_as: mark.map(|(encoding, _)| encoding) })
    }

    pub fn encode(&self) -> Vec<u8> {
        let Some(encoding) = self.marked_as else { return self.text.clone().into_bytes() };
        let marked = format!("\u{feff}{}", self.text);
        if encoding == UTF_16LE {
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if encoding == UTF_16BE {
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            marked.into_bytes()
        }
    }
}

/// Joins `path` to `base`, both relative to one root, without touching the disk. The result has
/// forward slashes. `None` when it leaves the root or enters `.git`.
pub fn join_inside(base: &str, path: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in base.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ if part.eq_ignore_ascii_case(".git") => return None,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// `path` relative to `root`, with forward slashes, or `None` when it is not below it.
pub fn relative_to(root: &Path, path: &Path) -> Option<String> {
    join_inside("", path.strip_prefix(root).ok()?.to_str()?)
}

/// On this system or another.
pub fn is_absolute_anywhere(path: &str) -> bool {
    crate::text::regex!(r"^([A-Za-z]:)?[/\\]").is_match(path)
}

/// What a path from any checkout could be in ours, longest first. `work_dir` is relative to the root.
pub fn endings<'a>(path: &'a str, work_dir: &'a str) -> impl Iterator<Item = String> + 'a {
    let parts: Vec<_> = path.split(['/', '\\']).filter(|it| !it.is_empty()).collect();
    let endings = (0..parts.len()).map(move |start| parts[start..].join("/"));
    endings.flat_map(move |ending| ["", work_dir].map(|base| join_inside(base, &ending))).flatten()
}

/// Finds a file below `root` by a path from any checkout, on any system: the longest ending of it
/// that is there, below `root` or below its folder `work_dir`.
pub fn find_by_ending(root: &Path, work_dir: &str, path: &str) -> Option<String> {
    let real = dunce::canonicalize(path).ok();
    if let Some(own) = real.and_then(|it| relative_to(root, &it)) {
        return Some(own);
    }
    endings(path, work_dir).find(|it| root.join(it).is_file())
}

/// The way from the folder `from` to `to`, both relative to one root.
pub fn path_between(from: &str, to: &str) -> String {
    let from: Vec<_> = from.split('/').filter(|part| !part.is_empty()).collect();
    let to: Vec<_> = to.split('/').collect();
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    "../".repeat(from.len() - shared) + &to[shared..].join("/")
}

/// `.env` and its kin, but not the sample that a project commits.
pub fn is_env_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_sample = [".example", ".sample", ".template", ".dist", ".js", ".ts"]
        .iter()
        .any(|it| name.ends_with(it));
    (name.starts_with(".env.") || name.ends_with(".env") || name == ".envrc") && !is_sample
}

/// An environment file, a key, or a file in the usual folder of saved logins.
pub fn is_named_for_secrets(path: &Path) -> bool {
    let by_name = crate::text::regex!(
        r"(?i)(^|[/\\])(\.auth[/\\].*|\.npmrc|\.netrc|\.git-credentials|id_(rsa|ed25519|ecdsa)|[^/\\]*\.(pem|p12|pfx|key|har))$"
    );
    is_env_file(path) || by_name.is_match(&path.to_string_lossy())
}

/// `folder`, and then each one above it.
pub fn upward(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |it| (!it.is_empty()).then(|| folder_of(it)))
}

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_joined_path_stays_inside() {
        assert_eq!(join_inside("apps/web", r"..\shop\./a.js").unwrap(), "apps/shop/a.js");
        assert_eq!(join_inside("apps", "../../a.js"), None);
        assert_eq!(join_inside("", "x/../.GIT/config"), None);
    }

    #[test]
    fn the_way_between_two_paths() {
        assert_eq!(path_between("", "a/b.js"), "a/b.js");
        assert_eq!(path_between("a/c", "a/b.js"), "../b.js");
    }

    #[test]
    fn text_is_saved_as_it_came() {
        for bytes in [&b"a\r\n"[..], b"\xef\xbb\xbfa\r\n", b"\xff\xfea\0\r\0\n\0"] {
            let file = TextFile::decode(bytes).unwrap();
            assert_eq!((file.text.as_str(), file.encode().as_slice()), ("a\r\n", bytes));
        }
        assert!(TextFile::decode(b"caf\xe9").is_none());
    }
}
