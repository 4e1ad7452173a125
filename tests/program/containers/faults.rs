//! Containers that are killed, stopped, paused, cut off, or lose packets.

use std::thread::sleep;
use std::time::Duration;

use super::{Container, Project, RESULTS, Site, ask};
use crate::service::{
    WATCHED, assert_exact, assert_true_so_far, await_interim_results, in_time, read_json,
};

const ENDLESS: [(&str, &str); 1] = [("MOTEWATCH_OPTIONS", "--set duration=9h")];

/// A project whose run has interim results, its coordinator, and its workers by region.
fn under_way(site: Site) -> (Project, Container, [Container; 2]) {
    let project = Project::up(site, "worker");
    await_interim_results(&project.0.lab, RESULTS);
    let mut workers = ["worker-1", "worker-2"].map(|name| project.container(name));
    workers.sort_by_key(|worker| worker.log().contains("Running as worker 1"));
    let coordinator = project.container("coordinator-1");
    (project, coordinator, workers)
}

fn network(project: &Project, verb: &str, container: &Container) {
    ask(&format!("docker network {verb} {}_default {}", project.0.name, container.0));
}

#[test]
#[ignore = "needs Docker"]
fn a_killed_worker_ends_the_rest() {
    let (project, coordinator, [first, second]) = under_way(Site::new("kill", WATCHED, &ENDLESS));
    in_time(|| {
        second.docker("kill");
        coordinator.ends(1, "lost the link to worker 1");
        first.ends(1, "lost the link to worker 1");
    });
    assert_true_so_far(&project.0.lab, RESULTS);
}

#[test]
#[ignore = "needs Docker"]
fn a_killed_coordinator_ends_the_rest_and_has_left_results() {
    let (project, coordinator, workers) = under_way(Site::new("behead", WATCHED, &ENDLESS));
    in_time(|| {
        coordinator.docker("kill");
        workers.iter().for_each(|worker| worker.ends(1, "lost the link to the coordinator"));
    });
    assert_true_so_far(&project.0.lab, RESULTS);
}

#[test]
#[ignore = "needs Docker"]
fn a_worker_that_stays_cut_off_ends_with_the_rest() {
    let (project, coordinator, [first, second]) = under_way(Site::new("cut", WATCHED, &ENDLESS));
    in_time(|| {
        network(&project, "disconnect", &first);
        first.ends(1, "lost the link to the coordinator");
        coordinator.ends(1, "lost the link to worker 0");
        second.ends(1, "lost the link to worker 0");
    });
    assert_true_so_far(&project.0.lab, RESULTS);
}

#[test]
#[ignore = "needs Docker and nftables"]
fn a_cut_between_workers_alone_ends_all_three() {
    let (project, coordinator, workers) = under_way(Site::new("split", WATCHED, &ENDLESS));
    in_time(|| {
        drop_packets(&workers[0], "udp sport != 7700");
        coordinator.ends(1, "lost the link to worker");
        workers.iter().for_each(|worker| worker.ends(1, "nothing heard from the peer"));
    });
    assert_true_so_far(&project.0.lab, RESULTS);
}

#[test]
#[ignore = "needs Docker"]
fn a_worker_that_stays_paused_ends_the_rest_and_itself_on_waking() {
    let (project, coordinator, [first, second]) = under_way(Site::new("pause", WATCHED, &ENDLESS));
    in_time(|| {
        second.docker("pause");
        coordinator.ends(1, "lost the link to worker 1");
        first.ends(1, "lost the link to worker 1");
    });
    in_time(|| {
        second.docker("unpause");
        second.ends(1, "the coordinator");
    });
    assert_true_so_far(&project.0.lab, RESULTS);
}

#[test]
#[ignore = "needs Docker"]
fn compose_stop_ends_all_in_good_order() {
    let (project, coordinator, workers) = under_way(Site::new("stop", WATCHED, &ENDLESS));
    project.compose("stop");
    coordinator.ends(1, "stopped by SIGTERM");
    workers.iter().for_each(|worker| worker.ends(1, "stopped by SIGTERM"));
    assert_true_so_far(&project.0.lab, RESULTS);
}

#[test]
#[ignore = "needs Docker, nftables and iproute2"]
fn short_pauses_and_partitions_delay_and_loss_change_nothing() {
    // At this pace it outlasts the faults.
    let site = Site::new("rough", &WATCHED.replace("10m", "3m"), &[("MOTEWATCH_PACE", "5")]);
    let (project, coordinator, [first, second]) = under_way(site);
    let spell = || sleep(Duration::from_secs(3));
    for container in [&first, &coordinator] {
        container.docker("pause");
        spell();
        container.docker("unpause");
    }
    network(&project, "disconnect", &second);
    spell();
    network(&project, "connect", &second);
    // Packets wait in this queue for some milliseconds each.
    first.in_its_network("tc qdisc add dev eth0 root tbf rate 100kbit burst 2k latency 1s");
    spell();
    first.in_its_network("tc qdisc del dev eth0 root");
    for container in [&coordinator, &first, &second] {
        drop_packets(container, "meta l4proto udp numgen random mod 100 < 5");
    }
    coordinator.ends(0, "cannot keep up");
    [first, second].iter().for_each(|worker| worker.ends(0, "The run is complete"));
    assert_exact(&project.0.lab, RESULTS);
    let circumstances = read_json(&project.0.lab, &format!("{RESULTS}/run.json"));
    for worker in circumstances["workers"].as_array().unwrap() {
        assert!(worker["quic_packets_lost"].as_u64() > Some(50), "{worker}");
    }
}

/// From now on, of the packets that reach `container`.
fn drop_packets(container: &Container, which: &str) {
    let chain = "add chain ip faults input { type filter hook input priority 0; }";
    let rule = format!("add rule ip faults input {which} drop");
    container.in_its_network(&format!("nft 'add table ip faults; {chain}; {rule}'"));
}
