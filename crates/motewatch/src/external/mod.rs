//! `--detector-command`: any program as a detector, spoken to in JSON, a line each way.

mod conversation;
mod family;
#[cfg(any(test, feature = "libfuzzer"))]
pub(crate) mod fuzz;
mod messages;

use std::fs::File;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use clap::Args;
use motewatch_patrol::{DETECTOR_FAILED, Detector, DetectorKind, Finding, Observation};

use self::conversation::Conversation;
use self::messages::{Greeting, Profile, Request, Scores};

/// The `ids.detector` that stands for the program.
pub(crate) const NAME: &str = "command";
/// What an agent of 2 kB has left for a detector's knowledge and state.
const ROOM: usize = 1_850;
/// A program may have libraries and a model to load before its first reply.
const START_ALLOWANCE: u32 = 5;

/// A scenario may ask for the program, but only a command line can say which it is.
pub(crate) const KIND: DetectorKind = DetectorKind {
    name: NAME,
    build: |model| {
        Err(match model {
            Some(_) => "a program loads its own model".into(),
            None => format!("the detector `{NAME}` needs a program: add --detector-command CMD"),
        })
    },
};

#[derive(Clone, Debug, Args)]
pub(crate) struct ExternalOptions {
    /// Use this program as the detector, such as "python3 detector.py". No shell reads it
    #[arg(long, value_name = "CMD", value_parser = split)]
    detector_command: Option<Words>,
    /// How long it may take over one reply, and five times as long over its first
    #[arg(long, value_name = "TIME", default_value = "5s", value_parser = humantime::parse_duration, requires = "detector_command")]
    detector_timeout: Duration,
}

/// A program and its arguments, and the line that they were typed as.
#[derive(Clone, Debug)]
struct Words {
    line: String,
    words: Vec<String>,
}

fn split(line: &str) -> Result<Words, String> {
    let words = shlex::split(line).ok_or("a quote is not closed")?;
    if words.is_empty() {
        return Err("it names no program".into());
    }
    Ok(Words { line: line.into(), words })
}

impl ExternalOptions {
    pub(crate) fn detector(&self) -> Option<Arc<External>> {
        let (command, timeout) = (self.detector_command.clone()?, self.detector_timeout);
        Some(Arc::new(External { command, timeout, session: OnceLock::new() }))
    }

    /// The override that makes the program the scenario's detector.
    pub(crate) fn choice(&self) -> Option<String> {
        self.detector_command.as_ref().map(|_| format!("ids.detector={NAME}"))
    }

    /// The same options, for another Motewatch process.
    pub(crate) fn arguments(&self) -> Vec<String> {
        let arguments = self.detector_command.iter().flat_map(|Words { line, .. }| {
            let timeout = humantime::format_duration(self.detector_timeout);
            [format!("--detector-command={line}"), format!("--detector-timeout={timeout}")]
        });
        arguments.collect()
    }

    /// Adds the command, and the files that it names, to what a sweep's results depend on.
    pub(crate) fn fingerprint(&self, hasher: &mut blake3::Hasher) -> Result<()> {
        for word in self.detector_command.iter().flat_map(|it| &it.words) {
            hasher.update(word.as_bytes()).update(&[0]);
            if std::path::Path::new(word).is_file() {
                let read = File::open(word).and_then(|file| hasher.update_reader(file));
                read.with_context(|| format!("cannot read `{word}`"))?;
            }
        }
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) struct External {
    command: Words,
    timeout: Duration,
    session: OnceLock<Result<Session, String>>,
}

#[derive(Debug)]
struct Session {
    profile: Profile,
    conversation: Mutex<Conversation>,
}

impl External {
    /// For a process that simulates motes, so that a program that cannot start fails at once.
    pub(crate) fn start(&self) -> Result<()> {
        self.session().map(drop).map_err(|why| anyhow!("{DETECTOR_FAILED}{why}"))
    }

    fn session(&self) -> Result<&Session, String> {
        let open = || {
            let mut conversation = Conversation::open(&self.command.words)?;
            let patience = self.timeout.saturating_mul(START_ALLOWANCE);
            let profile: Profile = conversation.ask(&Greeting::default(), patience)?;
            profile.check(ROOM)?;
            Ok(Session { profile, conversation: Mutex::new(conversation) })
        };
        let session = self.session.get_or_init(|| open().map_err(|why| self.blame(why)));
        session.as_ref().map_err(Clone::clone)
    }

    fn blame(&self, why: String) -> String {
        format!("`{}` {why}", self.command.line)
    }
}

impl Detector for External {
    /// The program keeps its own, so agents carry as many blank bytes.
    fn knowledge(&self) -> Vec<u8> {
        vec![0; self.session().map_or(0, |it| it.profile.bytes)]
    }

    fn cycles_per_row(&self) -> u64 {
        self.session().map_or(0, |it| it.profile.cycles_per_row)
    }

    fn wants_frames(&self) -> bool {
        self.session().is_ok_and(|it| it.profile.frames)
    }

    fn judge(&self, seen: &Observation, state: &mut Vec<u8>) -> Result<Vec<Finding>, String> {
        let Session { profile, conversation } = self.session()?;
        let mut conversation = conversation.lock().map_err(|why| why.to_string())?;
        let request = Request::new(seen, state, profile.frames);
        let reply = conversation.ask::<Scores>(&request, self.timeout);
        let findings = reply.and_then(|it| it.into_findings(state));
        let findings = findings.map_err(|why| self.blame(why))?;
        if profile.bytes + state.len() > ROOM {
            return Err(self.blame(format!(
                "has {} bytes and a state of {}, and an agent has room for {ROOM} in all",
                profile.bytes,
                state.len()
            )));
        }
        Ok(findings)
    }
}
