//! Builds what a person drops, as a folder or as a zip, and reads what came of it.

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use serde_json::Value;
use zip::write::SimpleFileOptions;

use crate::support::{Scratch, assert_holds, skill_text, text};

pub const TOOL: &str = "tools:\n  - name: go\n";
pub const PLUGIN: &str = "export default { execute: () => 'done' }\n";
pub const MIB: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    File(Vec<u8>),
    Program(Vec<u8>),
    Link(&'static str),
}

pub fn file(content: impl AsRef<[u8]>) -> Item {
    Item::File(content.as_ref().into())
}

pub fn skill(name: &str) -> Item {
    file(skill_text(name, ""))
}

pub fn zipped(items: &[(&str, Item)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, item) in items {
        let options = SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        match item {
            Item::Link(target) => zip.add_symlink(path, target, options).unwrap(),
            Item::File(bytes) | Item::Program(bytes) => {
                let mode = if matches!(item, Item::Program(_)) { 0o755 } else { 0o644 };
                zip.start_file(path, options.unix_permissions(mode)).unwrap();
                zip.write_all(bytes).unwrap();
            }
        }
    }
    zip.finish().unwrap().into_inner()
}

/// Every file under a folder.
pub fn snapshot(folder: &Path) -> BTreeMap<String, Item> {
    let files =
        walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
    let item = |entry: walkdir::DirEntry| {
        assert!(entry.file_type().is_file(), "{entry:?} is not a plain file");
        let is_program = entry.metadata().unwrap().permissions().mode() & 0o100 != 0;
        let item = if is_program { Item::Program } else { Item::File }(std::fs::read(entry.path()).unwrap());
        (entry.path().strip_prefix(folder).unwrap().to_str().unwrap().to_owned(), item)
    };
    files.map(item).collect()
}

pub struct Report(pub Value);

impl Report {
    fn column(&self, list: &str, key: &str) -> Vec<&str> {
        self.0[list].as_array().unwrap().iter().map(|entry| text(&entry[key])).collect()
    }

    pub fn names(&self) -> Vec<&str> {
        self.column("imported", "name")
    }

    pub fn refused(&self) -> Vec<&str> {
        self.column("refused", "name")
    }

    pub fn folders(&self) -> Vec<&str> {
        self.column("imported", "path").iter().map(|path| path.rsplit('/').next().unwrap()).collect()
    }

    #[track_caller]
    pub fn only(&self) -> &Value {
        assert_eq!((self.names().len(), self.refused().len()), (1, 0), "{:#}", self.0);
        &self.0["imported"][0]
    }

    #[track_caller]
    pub fn files(&self) -> BTreeMap<String, Item> {
        snapshot(Path::new(text(&self.only()["path"])))
    }

    #[track_caller]
    pub fn cause(&self) -> &str {
        assert_eq!(self.refused().len(), 1, "{:#}", self.0);
        text(&self.0["refused"][0]["cause"])
    }
}

impl Scratch {
    pub fn folder(&self, name: &str, items: &[(&str, Item)]) -> PathBuf {
        let folder = self.root.join(name);
        for (path, item) in items {
            let path = folder.join(path);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            match item {
                Item::Link(target) => symlink(target, path).unwrap(),
                Item::File(bytes) => std::fs::write(path, bytes).unwrap(),
                Item::Program(bytes) => {
                    std::fs::set_permissions(self.write(path, bytes), PermissionsExt::from_mode(0o755))
                        .unwrap()
                }
            }
        }
        folder
    }

    #[track_caller]
    pub fn drop_with(&self, source: &Path, flags: &[&str]) -> Report {
        let (status, value) = self.call(&[&["import", source.to_str().unwrap()], flags].concat());
        assert!(value["error"].is_null(), "{value:#}");
        let report = Report(value);
        assert_eq!(status, i32::from(!report.refused().is_empty()), "{:#}", report.0);
        report
    }

    #[track_caller]
    pub fn drop_in(&self, source: &Path) -> Report {
        self.drop_with(source, &[])
    }

    /// The refusal must name the file, the cause and a fix, and leave nothing behind.
    #[track_caller]
    pub fn refuses(&self, source: &Path, word: &str) -> String {
        let library =
            || walkdir::WalkDir::new(self.deck.join("cerebellum")).min_depth(1).into_iter().flatten().count();
        let before = library();
        let cause = self.drop_in(source).cause().to_owned();
        let (statement, _fix) =
            cause.strip_prefix(source.to_str().unwrap()).unwrap().split_once("\nFix: ").unwrap();
        assert_holds(statement, word);
        assert_eq!(library(), before);
        assert!(!self.deck.join("staging").exists());
        cause
    }
}

/// Runs a check on the same items as a folder and as a zip, each in a home of its own.
pub fn both_ways(items: &[(&str, Item)], check: impl Fn(&Scratch, &Path)) {
    let scratch = Scratch::new();
    check(&scratch, &scratch.folder("drop", items));
    let scratch = Scratch::new();
    check(&scratch, &scratch.write("drop.zip", zipped(items)));
}

pub fn tree(items: &[(&str, Item)]) -> BTreeMap<String, Item> {
    items.iter().map(|(path, item)| (path.to_string(), item.clone())).collect()
}
