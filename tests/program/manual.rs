//! The manual's commands work, its quoted output is true, and its links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use crate::support::{Lab, Reply};

#[derive(Default)]
struct Page {
    /// Each fenced block's language and text.
    blocks: Vec<(String, String)>,
    links: Vec<String>,
    anchors: Vec<String>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let (source, mut page, mut text) =
            (fs::read_to_string(path).unwrap(), Self::default(), String::new());
        let mut language = String::new();
        for event in Parser::new_ext(&source, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(name))) => {
                    (language, text) = (name.to_string(), String::new());
                }
                Event::End(TagEnd::CodeBlock) => page.blocks.push((language.clone(), text.clone())),
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.to_string());
                }
                Event::Text(more) | Event::Code(more) => text.push_str(&more),
                _ => {}
            }
        }
        page
    }
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let is_kept = |c: &char| c.is_alphanumeric() || "-_".contains(*c);
    heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect()
}

fn at_root(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn pages() -> Vec<PathBuf> {
    let folders = ["", "docs", "scripts/peers"].map(|it| fs::read_dir(at_root(it)).unwrap());
    let files = folders.into_iter().flatten().map(|file| file.unwrap().path());
    files.filter(|path| path.extension().is_some_and(|it| it == "md")).collect()
}

/// The words of each command in a block of shell.
fn commands(block: &str) -> Vec<Vec<String>> {
    let block = block.replace("\\\n", " ");
    block.lines().filter_map(shlex::split).filter(|words| !words.is_empty()).collect()
}

/// Does as a reader would, in an empty folder, and returns how many commands that took. A block
/// that starts with `# NAME` is a file, and one of plain text is output of the commands before it.
fn follow(page: &str) -> usize {
    let (lab, mut output, mut count) = (Lab::new(""), String::new(), 0);
    for (language, text) in Page::read(&at_root(page)).blocks {
        match language.as_str() {
            "text" => assert!(output.contains(&text), "{page} quotes\n{text}\nfrom\n{output}"),
            "sh" => {
                output.clear();
                // The tests have been built by the page's `cargo` commands, or their like.
                for words in commands(&text).into_iter().filter(|words| words[0] != "cargo") {
                    assert_eq!(words[0], "motewatch");
                    let reply = Reply::from(lab.command("").args(&words[1..]).output().unwrap());
                    let is_clean = reply.status == Some(0) && !reply.stderr.contains("warning");
                    assert!(is_clean, "{words:?}: {}", reply.stderr);
                    output += &reply.stdout.replace('\\', "/");
                    count += 1;
                }
            }
            _ => lab.write(text.lines().next().unwrap().strip_prefix("# ").unwrap(), &text),
        }
    }
    count
}

#[test]
fn the_tutorial_works_and_prints_what_it_quotes() {
    assert!(follow("docs/tutorial.md") > 10);
}

#[test]
fn the_readmes_commands_work() {
    assert!(follow("README.md") > 2);
}

#[test]
fn every_page_uses_commands_and_options_that_exist() {
    let (lab, mut count) = (Lab::new(""), 0);
    let blocks = pages().into_iter().flat_map(|path| Page::read(&path).blocks);
    for words in blocks.filter(|(language, _)| language == "sh").flat_map(|it| commands(&it.1)) {
        if words[0] == "motewatch" {
            let is_own = |word: &&String| !["|", ">", ">>", "&"].contains(&word.as_str());
            // A wrong word is refused before `--help` is reached.
            let mut command = lab.command("");
            let output = command.args(words[1..].iter().take_while(is_own)).arg("--help").output();
            let reply = Reply::from(output.unwrap());
            assert_eq!(reply.status, Some(0), "{words:?}: {}", reply.stderr);
            count += 1;
        }
    }
    assert!(count > 40);
}

#[test]
fn relative_links_and_their_anchors_resolve() {
    let mut broken = Vec::new();
    for path in pages() {
        for link in Page::read(&path).links.iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_anchor = || Page::read(&target).anchors.iter().any(|it| it == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_leads_to_every_page() {
    let links = Page::read(&at_root("README.md")).links;
    for page in pages().iter().filter(|page| page.starts_with(at_root("docs"))) {
        assert!(links.iter().any(|link| at_root(link) == *page), "{}", page.display());
    }
}

#[test]
fn the_citation_has_this_version() {
    let citation = fs::read_to_string(at_root("CITATION.cff")).unwrap();
    assert!(citation.contains(concat!("\nversion: ", env!("CARGO_PKG_VERSION"), "\n")));
}
