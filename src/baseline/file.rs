//! A baseline on disk, as gzipped JSON.

use std::{io::Read, path::Path};

use flate2::{Compression, read::GzDecoder, read::GzEncoder};
use serde::{Deserialize, Serialize};

use super::{Recording, format_1};
use crate::{
    error::{Error, Result},
    files,
};

const FORMAT: u32 = 2;
const MAX_UNPACKED_BYTES: u64 = 256 << 20;

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    recordings: Vec<Recording>,
}

/// A baseline that cannot be used, with the name of its file.
#[derive(Debug, Clone)]
pub enum Unreadable {
    Damaged(String),
    Newer(String),
}

/// Writes in one step, so that a reader or a second writer never meets half a file.
pub fn write(path: &Path, recordings: Vec<Recording>) -> Result<()> {
    let json =
        serde_json::to_vec(&Stored { format: FORMAT, recordings }).map_err(Error::internal)?;
    let mut packed = Vec::new();
    GzEncoder::new(&json[..], Compression::default())
        .read_to_end(&mut packed)
        .map_err(Error::internal)?;
    files::write_atomically(path, &packed)
}

pub fn read(path: &Path) -> std::result::Result<Vec<Recording>, Unreadable> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    if !path.exists() {
        return Ok(Vec::new());
    }
    let name = path.file_name().unwrap_or_default().display().to_string();
    let damaged = || Unreadable::Damaged(name.clone());
    let packed = files::read_bounded(path, MAX_UNPACKED_BYTES).map_err(|_| damaged())?;
    let mut json = Vec::new();
    GzDecoder::new(&packed[..])
        .take(MAX_UNPACKED_BYTES)
        .read_to_end(&mut json)
        .map_err(|_| damaged())?;
    let recordings = match serde_json::from_slice::<Version>(&json).map_err(|_| damaged())?.format {
        ..=1 => serde_json::from_slice::<format_1::Stored>(&json).map(|it| vec![it.into()]),
        FORMAT => serde_json::from_slice::<Stored>(&json).map(|it| it.recordings),
        _ => return Err(Unreadable::Newer(name)),
    };
    recordings.map_err(|_| damaged())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_run_of_an_old_commit_opens_whole() {
        let file = "__test__/fixtures/stored/history-2/shop-spec-ts-82ff50e3-63cec434.json.gz";
        let recordings = read(&Path::new(env!("CARGO_MANIFEST_DIR")).join(file)).ok().unwrap();
        let [run] = &recordings[..] else { panic!("it holds one run") };
        assert_eq!(run.commit.as_deref(), Some("1b5a1b627a822721eccdc6498ac5b25ceaad6c99"));
        assert_eq!((run.steps.len(), run.writes[0].route.as_str()), (3, "/api/pay"));
        assert!(run.page_at(1).unwrap().elements().any(|it| it.text() == "Pay now"));
    }
}
