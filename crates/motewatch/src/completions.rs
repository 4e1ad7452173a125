//! `motewatch completions`.

use std::io::Write;

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use clap::{Arg, CommandFactory, ValueHint};
use clap_complete::Shell;

use crate::built_in;
use crate::cli::Cli;

pub(crate) fn print(shell: Shell) -> Result<()> {
    let names = PossibleValuesParser::new(built_in::names());
    let mut program = Cli::command()
        .mut_subcommands(|command| command.mut_args(with_hint))
        .mut_subcommand("list", |list| list.mut_arg("name", |name| name.value_parser(names)));
    // The generator panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut program, "motewatch", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}

/// Without a hint, shells offer file names for every value.
fn with_hint(argument: Arg) -> Arg {
    let hint = match (argument.get_value_names(), argument.get_value_hint()) {
        _ if !argument.get_action().takes_values() => return argument,
        (Some([name]), _) if name == "DIR" => ValueHint::DirPath,
        (Some([name]), _) if name == "CMD" => ValueHint::CommandString,
        (_, ValueHint::AnyPath) => ValueHint::FilePath,
        _ => ValueHint::Other,
    };
    argument.value_hint(hint)
}
