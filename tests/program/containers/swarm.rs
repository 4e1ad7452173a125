//! The stack, on a swarm of one node that the test makes and leaves.

use super::{RESULTS, Site, answer, ask};
use crate::service::{WATCHED, assert_exact};
use crate::sweep::wait_until;

/// With whether the engine already had the bridge that a swarm makes and does not remove.
struct Swarm(Site, bool);

impl Drop for Swarm {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _ = self.0.command(&format!("docker stack ps --no-trunc {}", self.0.name)).status();
        }
        let _ = self.0.command(&format!("docker stack rm {}", self.0.name)).output();
        let _ = self.0.command("docker swarm leave --force").output();
        if !self.1 {
            let _ = self.0.command("docker network rm docker_gwbridge").output();
        }
    }
}

#[test]
#[ignore = "needs a Docker engine that is in no swarm"]
fn a_stack_gives_the_bytes_of_a_local_run() {
    let site = Site::new("swarm", &WATCHED.replace("10m", "3m"), &[]);
    let had_bridge = ask("docker network ls").contains("docker_gwbridge");
    // On an engine that is in a swarm already this fails, and so that swarm is left alone.
    ask("docker swarm init --advertise-addr 127.0.0.1 --listen-addr 127.0.0.1");
    let swarm = Swarm(site, had_bridge);
    let Site { lab, name, .. } = &swarm.0;
    lab.call("credentials key.pem");
    let deploy = format!("docker stack deploy --resolve-image never -c deploy/swarm.yml {name}");
    answer(swarm.0.command(&deploy).env("MOTEWATCH_CREDENTIALS", lab.path("key.pem")));
    wait_until("the three tasks are complete", || {
        std::thread::sleep(std::time::Duration::from_secs(1));
        let states = ask(&format!("docker stack ps --format {{{{.CurrentState}}}} {name}"));
        assert!(!states.contains("Failed") && !states.contains("Rejected"), "{states}");
        states.matches("Complete").count() == 3
    });
    assert_exact(lab, RESULTS);
}
