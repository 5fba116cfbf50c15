//! Lists the files of `web/` for the dashboard to embed. A debug build reads them from the source tree instead.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let folder = |variable| PathBuf::from(env::var_os(variable).expect("cargo sets it"));
    let web = folder("CARGO_MANIFEST_DIR").join("web");
    println!("cargo::rerun-if-changed=build.rs");
    let (source, entries) = if env::var("PROFILE").is_ok_and(|profile| profile == "debug") {
        (Some(&web), Vec::new())
    } else {
        println!("cargo::rerun-if-changed=web");
        (None, entries(&web)?)
    };
    let code = format!(
        "const SOURCE_FOLDER: Option<&str> = {source:?};\nstatic EMBEDDED: &[(&str, &[u8])] = &[{}];\n",
        entries.join(", ")
    );
    fs::write(folder("OUT_DIR").join("web.rs"), code)
}

/// Folders are left out, and with them `node_modules`.
fn entries(web: &Path) -> io::Result<Vec<String>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(web)? {
        let entry = entry?;
        let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
        if path.is_file() && !name.starts_with('.') && !name.ends_with(".json") {
            entries.push(format!("({name:?}, include_bytes!({path:?}))"));
        }
    }
    entries.sort();
    Ok(entries)
}
