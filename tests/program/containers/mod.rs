//! The project's own Dockerfile, compose file and stack, on a real Docker engine. They need root,
//! `docker compose`, and Debian's busybox, iproute2, nftables and prometheus.

#![cfg(target_os = "linux")]

mod faults;
mod monitoring;
mod swarm;

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, chown};
use std::process::Command;
use std::sync::LazyLock;

use crate::support::{Lab, Reply};

/// Nobody's in the images, and not the default.
const USER: u32 = 4242;
const RESULTS: &str = "results/scenario-1";

/// Built once, on stand-ins for the official images, unless `MOTEWATCH_IMAGE` names one to test.
static IMAGE: LazyLock<String> = LazyLock::new(|| {
    std::env::var("MOTEWATCH_IMAGE").unwrap_or_else(|_| {
        ask("scripts/stand-ins.sh");
        let mut build = command("docker compose build");
        build.env("RUST_IMAGE", "motewatch-stand-in:rust");
        build.env("BASE_IMAGE", "motewatch-stand-in:base");
        answer(build.env("MOTEWATCH_IMAGE", "motewatch-test"));
        "motewatch-test".into()
    })
});

/// Run from the top of the repository.
fn command(line: &str) -> Command {
    let words = shlex::split(line).unwrap();
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]).current_dir(env!("CARGO_MANIFEST_DIR"));
    command
}

/// What a command prints. It must succeed.
#[track_caller]
fn answer(command: &mut Command) -> String {
    let reply = Reply::from(command.output().unwrap_or_else(|why| panic!("{command:?}: {why}")));
    assert_eq!(reply.status, Some(0), "{command:?}: {}{}", reply.stdout, reply.stderr);
    reply.stdout.trim().to_owned()
}

#[track_caller]
fn ask(line: &str) -> String {
    answer(&mut command(line))
}

/// A scenario, and a results folder that belongs to [`USER`].
struct Site {
    lab: Lab,
    /// Of the Compose project or the stack.
    name: String,
    variables: Vec<(&'static str, String)>,
}

impl Site {
    fn new(name: &str, scenario: &str, variables: &[(&'static str, &str)]) -> Self {
        let lab = Lab::new(scenario);
        fs::set_permissions(lab.path(""), Permissions::from_mode(0o755)).unwrap();
        fs::create_dir(lab.path("results")).unwrap();
        chown(lab.path("results"), Some(USER), Some(USER)).unwrap();
        let mut all = vec![
            ("MOTEWATCH_IMAGE", IMAGE.clone()),
            ("MOTEWATCH_SCENARIO", "scenario.toml".into()),
            ("MOTEWATCH_TOPOLOGIES", lab.path("").display().to_string()),
            ("MOTEWATCH_RESULTS", lab.path("results").display().to_string()),
            ("MOTEWATCH_UID", USER.to_string()),
            ("MOTEWATCH_GID", USER.to_string()),
            ("MOTEWATCH_PORT", "0".into()),
            ("PROMETHEUS_IMAGE", "motewatch-stand-in:prometheus".into()),
            ("PROMETHEUS_PORT", "0".into()),
        ];
        all.extend(variables.iter().map(|&(name, value)| (name, value.to_owned())));
        Self { lab, name: format!("motewatch-{name}-{}", std::process::id()), variables: all }
    }

    fn command(&self, line: &str) -> Command {
        let mut command = command(line);
        command.envs(self.variables.clone()).env("COMPOSE_PROJECT_NAME", &self.name);
        command
    }
}

/// A Compose project, which is taken down when it is dropped.
struct Project(Site);

impl Project {
    fn up(site: Site, services: &str) -> Self {
        let project = Self(site);
        project.compose(&format!("up --detach --no-build {services}"));
        project
    }

    #[track_caller]
    fn compose(&self, arguments: &str) -> String {
        answer(&mut self.0.command(&format!("docker compose {arguments}")))
    }

    /// By its service and number, such as `worker-2`.
    fn container(&self, name: &str) -> Container {
        Container(format!("{}-{name}", self.0.name))
    }
}

impl Drop for Project {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self.0.command("docker compose logs --tail 20").status();
        }
        let _ = self.0.command("docker compose down --volumes --timeout 0").output();
    }
}

struct Container(String);

impl Container {
    #[track_caller]
    fn docker(&self, verb: &str) -> String {
        ask(&format!("docker {verb} {}", self.0))
    }

    fn inspect(&self, field: &str) -> String {
        self.docker(&format!("inspect --format {{{{{field}}}}}"))
    }

    fn log(&self) -> String {
        Reply::from(command(&format!("docker logs {}", self.0)).output().unwrap()).stderr
    }

    /// Waits for its end, which must be with `status` and with `words` said.
    #[track_caller]
    fn ends(&self, status: i32, words: &str) {
        let (ended, log) = (ask(&format!("timeout 240 docker wait {}", self.0)), self.log());
        assert!(ended == status.to_string() && log.contains(words), "status {ended}: {log}");
    }

    /// Runs one of this machine's programs in the container's network namespace.
    fn in_its_network(&self, line: &str) -> String {
        ask(&format!("nsenter --net --target {} {line}", self.inspect(".State.Pid")))
    }
}
