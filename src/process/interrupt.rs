//! Interrupts a command on a system without signals. `lib/interrupt.js` watches for the file in
//! Playwright Test's process, which saves its traces only when it is asked to stop.

use std::{
    fs,
    path::{Path, PathBuf},
};

/// The file is removed when this is dropped.
pub(super) struct InterruptFile(PathBuf);

impl InterruptFile {
    /// `mark` is that of the command's tree. The file is not made yet.
    pub fn new(mark: &str) -> Self {
        Self(std::env::temp_dir().join(format!("fixwright-{mark}.interrupt")))
    }

    /// The variable that tells the command where to look.
    pub fn variable(&self) -> (&'static str, &Path) {
        ("FIXWRIGHT_INTERRUPT_FILE", self.0.as_path())
    }

    /// If this fails, the command is still ended once its grace has run out.
    pub fn create(&self) {
        let _ = fs::File::create_new(&self.0);
    }
}

impl Drop for InterruptFile {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::Trees;

    #[test]
    fn the_file_is_there_from_the_interrupt_to_the_end_of_the_tree() {
        let trees = Trees::default();
        let mark = trees.new_mark();
        let file = InterruptFile::new(&mark);
        let path = file.variable().1.to_owned();
        let mut tree = trees.track(0, &mark);
        tree.interrupt_file = Some(file);
        assert!(!path.exists());
        tree.interrupt();
        assert!(path.exists());
        drop(tree);
        assert!(!path.exists());
    }
}
