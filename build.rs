//! Names the build for the config cache, and links the program so that it starts quickly.
//! `cargo install` does not read `.cargo/config.toml`, so link settings have to be made here.

use std::env::var;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    hash_tree(Path::new("src"), &mut hasher)?;
    fs::read("Cargo.lock").ok().hash(&mut hasher);
    println!("cargo::rerun-if-changed=src");
    println!("cargo::rustc-env=HOOKGATE_BUILD={:016x}", hasher.finish());

    let is = |name: &str, value: &str| var(name).is_ok_and(|actual| actual == value);
    let is_static =
        var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if is("CARGO_CFG_TARGET_OS", "linux") && is("CARGO_CFG_TARGET_ENV", "gnu") && !is_static {
        // A position-independent program relocates its tables at each start, those of code that a
        // call never runs included. That takes longer than the whole decision.
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    Ok(())
}

fn hash_tree(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if !path.is_dir() {
        return fs::read(path).map(|bytes| bytes.hash(hasher));
    }
    let mut children = fs::read_dir(path)?
        .map(|entry| Ok(entry?.path()))
        .collect::<io::Result<Vec<_>>>()?;
    children.sort();
    children
        .iter()
        .try_for_each(|child| hash_tree(child, hasher))
}
