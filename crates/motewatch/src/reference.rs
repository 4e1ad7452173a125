//! Keeps the tables of `docs/commands.md` the same as the commands' definitions.

use clap::{Arg, Command, CommandFactory};

use crate::cli::Cli;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/commands.md");
const MARK: &str =
    "<!-- The rest is generated: MOTEWATCH_REWRITE=1 cargo test --lib reference -->\n";

#[test]
fn the_page_describes_every_command_and_option() {
    let mut program = Cli::command().disable_help_subcommand(true).disable_help_flag(true);
    program.build();
    let sections: String = program.get_subcommands_mut().map(section).collect();
    let page = std::fs::read_to_string(PAGE).unwrap();
    let (introduction, rest) = page.split_once(MARK).unwrap();
    if std::env::var_os("MOTEWATCH_REWRITE").is_some() {
        std::fs::write(PAGE, [introduction, MARK, &sections].concat()).unwrap();
    } else {
        assert!(rest == sections, "docs/commands.md is out of date. It says: {MARK}");
    }
}

fn section(command: &mut Command) -> String {
    let usage = command.render_usage().to_string().replace("Usage: ", "");
    let (name, about) = (command.get_name(), command.get_about().unwrap());
    let rows: String = command.get_arguments().filter(|it| !it.is_hide_set()).map(row).collect();
    let head = if rows.is_empty() { "" } else { "\n| Argument | Meaning |\n|---|---|\n" };
    format!("\n## `{name}`\n\n{about}: `{usage}`\n{head}{rows}")
}

fn row(argument: &Arg) -> String {
    let mut notes: Vec<_> = argument.get_help().map(ToString::to_string).into_iter().collect();
    if argument.get_action().takes_values() {
        let choices = argument.get_possible_values();
        let choices: Vec<_> = choices.iter().map(|choice| choice.get_name()).collect();
        if !choices.is_empty() {
            notes.push(format!("[one of: {}]", choices.join(", ")));
        }
        let defaults = argument.get_default_values().iter();
        notes.extend(defaults.map(|default| format!("[default: {}]", default.display())));
    }
    let heading = argument.get_help_heading().map_or(String::new(), |it| format!("{it}: "));
    format!("| `{argument}` | {}{} |\n", heading.replace("Options of", "For"), notes.join(" "))
}
