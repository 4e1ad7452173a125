//! A child process that answers each line with a line, in time or not at all.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::family::Family;
use crate::signals;

const LONGEST_REPLY: u64 = 1 << 20;
const LONGEST_QUOTE: usize = 120;
/// For a program to end by itself, once its input or output has closed.
const GRACE: Duration = Duration::from_secs(1);
/// How often it looks for a signal, while it waits.
const GLANCE: Duration = Duration::from_millis(100);

/// Errors read as what the program did: "`name` {error}".
#[derive(Debug)]
pub(super) struct Conversation {
    child: Child,
    /// A thread does the reading and writing, as either can block for ever.
    requests: Option<Sender<Vec<u8>>>,
    replies: Receiver<io::Result<Vec<u8>>>,
    _family: Family,
}

impl Conversation {
    pub(super) fn open(words: &[String]) -> Result<Self, String> {
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let cannot_start = |why| format!("cannot be started: {why}");
        let _family = Family::found(&mut command).map_err(cannot_start)?;
        let mut child = command.spawn().map_err(cannot_start)?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (mut input, output) = pipes.expect("both are piped");
        let ((requests, lines), (answers, replies)) = (channel::<Vec<u8>>(), channel());
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            for line in lines {
                let mut reply = Vec::new();
                let outcome = input.write_all(&line).and_then(|()| {
                    output.by_ref().take(LONGEST_REPLY).read_until(b'\n', &mut reply)
                });
                // A second line would be taken for the next reply. Here it spoils this one.
                reply.extend(output.buffer());
                output.consume(output.buffer().len());
                if answers.send(outcome.map(|_| reply)).is_err() {
                    break;
                }
            }
        });
        Ok(Self { child, requests: Some(requests), replies, _family })
    }

    pub(super) fn ask<Reply: DeserializeOwned>(
        &mut self,
        request: &impl Serialize,
        patience: Duration,
    ) -> Result<Reply, String> {
        let mut line = serde_json::to_vec(request).expect("requests are plain data");
        line.push(b'\n');
        // If the thread has gone, so has the other channel, which says so.
        let _ = self.requests.as_ref().map(|requests| requests.send(line));
        let asked = Instant::now();
        let reply = loop {
            match (self.replies.recv_timeout(GLANCE.min(patience)), signals::received()) {
                (Err(RecvTimeoutError::Timeout), Some(signal)) => {
                    self.stop(Duration::ZERO);
                    return Err(format!("was still at work when {signal} stopped the run"));
                }
                (Err(RecvTimeoutError::Timeout), None) if asked.elapsed() < patience => {}
                (reply, _) => break reply,
            }
        };
        match reply {
            Ok(Ok(reply)) if reply.len() as u64 >= LONGEST_REPLY => {
                Err(format!("wrote a line of more than {LONGEST_REPLY} bytes"))
            }
            Ok(Ok(reply)) if !reply.is_empty() => understand(&reply),
            Err(RecvTimeoutError::Timeout) => {
                self.stop(Duration::ZERO);
                Err(format!(
                    "gave no reply within {}. It must end each with a newline, and flush it; \
                     if it is only slow, raise --detector-timeout",
                    humantime::format_duration(patience)
                ))
            }
            _ => Err(match self.stop(GRACE) {
                Some(status) => format!("ended without a reply ({status})"),
                None => "closed its input or output without a reply".into(),
            }),
        }
    }

    /// Returns how it ended, if it did so by itself within `grace`.
    fn stop(&mut self, grace: Duration) -> Option<std::process::ExitStatus> {
        self.requests = None;
        let deadline = Instant::now() + grace;
        loop {
            match self.child.try_wait() {
                Ok(Some(status)) => return Some(status),
                Ok(None) if Instant::now() < deadline => std::thread::sleep(grace / 200),
                _ => break,
            }
        }
        // It can only fail if the process has just ended.
        let _ = self.child.kill().and_then(|()| self.child.wait());
        None
    }
}

pub(super) fn understand<Reply: DeserializeOwned>(line: &[u8]) -> Result<Reply, String> {
    serde_json::from_slice(line).map_err(|why| {
        let text = String::from_utf8_lossy(line);
        let quote = &text.trim()[..text.trim().floor_char_boundary(LONGEST_QUOTE)];
        format!("replied {quote:?}, which is not what was asked for: {why}")
    })
}

impl Drop for Conversation {
    fn drop(&mut self) {
        self.stop(GRACE);
    }
}
