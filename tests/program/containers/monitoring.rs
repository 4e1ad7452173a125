//! `docker compose up`, and what Prometheus makes of it.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;

use serde_json::Value;

use super::{IMAGE, Project, RESULTS, Site, USER, answer, ask, command};
use crate::service::{WATCHED, assert_exact, http_get};
use crate::support::Reply;
use crate::sweep::wait_until;

const DASHBOARD: &str = include_str!("../../../deploy/grafana/dashboards/motewatch.json");
const DATA_SOURCE: &str =
    include_str!("../../../deploy/grafana/provisioning/datasources/prometheus.yml");

#[test]
#[ignore = "needs Docker and Prometheus"]
fn compose_gives_the_bytes_of_a_local_run_and_data_for_every_panel() {
    let variables = [("MOTEWATCH_WORKERS", "3"), ("MOTEWATCH_PACE", "20")];
    let project = Project::up(Site::new("up", WATCHED, &variables), "--wait worker prometheus");
    let lab = &project.0.lab;
    let members = ["coordinator-1", "worker-1", "worker-2", "worker-3"];
    for name in members.iter().chain(&["prometheus-1"]) {
        let container = project.container(name);
        assert_eq!(container.inspect(".State.Health.Status"), "healthy");
        let process = fs::metadata(format!("/proc/{}", container.inspect(".State.Pid")));
        assert_ne!(process.unwrap().uid(), 0, "{name}");
    }

    let coordinator = project.compose("port coordinator 9464");
    wait_until("the attacker is caught", || {
        let page = http_get(&coordinator, "/metrics");
        lab.write("metrics.txt", &page);
        page.contains("motewatch_detection_delay_seconds")
    });
    answer(command("promtool check metrics").stdin(File::open(lab.path("metrics.txt")).unwrap()));

    members.iter().for_each(|name| project.container(name).ends(0, ""));
    assert_exact(lab, RESULTS);
    assert_eq!(fs::metadata(lab.path(RESULTS).join("summary.json")).unwrap().uid(), USER);

    let prometheus = project.compose("port prometheus 9090");
    let dashboard: Value = serde_json::from_str(DASHBOARD).unwrap();
    let panels = dashboard["panels"].as_array().unwrap().iter().filter(|it| it["type"] != "row");
    let targets: Vec<_> = panels.flat_map(|panel| panel["targets"].as_array().unwrap()).collect();
    assert!(targets.len() > 20);
    for target in targets {
        let source = target["datasource"]["uid"].as_str().unwrap();
        assert!(DATA_SOURCE.contains(&format!("uid: {source}\n")));
        // Grafana's interval is at least four scrapes. NaN, which it cannot draw, fails `>= 0`.
        let query = target["expr"].as_str().unwrap().replace("$__rate_interval", "8s");
        let mut asking = command(&format!("promtool query instant http://{prometheus}"));
        let series = answer(asking.arg(format!("last_over_time((({query}) >= 0)[10m:2s])")));
        assert!(series.contains("=>"), "no data for {query}");
    }
    let rules = http_get(&prometheus, "/api/v1/rules");
    assert_eq!(rules.matches(r#""health":"ok""#).count(), 5, "{rules}");
}

#[test]
#[ignore = "needs Prometheus"]
fn promtool_passes_the_configuration_and_each_alert_fires_when_it_should() {
    ask("promtool check config deploy/prometheus/prometheus.yml");
    ask("promtool test rules tests/program/containers/alerts.yml");
}

#[test]
#[ignore = "needs Docker Compose"]
fn by_default_no_service_is_root_or_open_beyond_loopback() {
    let config: Value = serde_json::from_str(&ask("docker compose config --format json")).unwrap();
    let services = config["services"].as_object().unwrap();
    assert_eq!(Vec::from_iter(services.keys()), ["coordinator", "grafana", "prometheus", "worker"]);
    for (name, service) in services {
        assert!(["1000:1000", "nobody", "472"].contains(&service["user"].as_str().unwrap()));
        let ports = service["ports"].as_array().into_iter().flatten();
        let hosts: Vec<_> = ports.map(|port| &port["host_ip"]).collect();
        assert_eq!(hosts, vec!["127.0.0.1"; usize::from(name != "worker")], "{name}");
    }
}

#[test]
#[ignore = "needs Docker"]
fn a_results_folder_of_another_user_is_refused_with_the_remedy() {
    let site = Site::new("owner", WATCHED, &[("MOTEWATCH_UID", "1000"), ("MOTEWATCH_GID", "1000")]);
    let project = Project::up(site, "coordinator");
    project.container("coordinator-1").ends(2, &format!("MOTEWATCH_UID={USER} "));
}

#[test]
#[ignore = "needs Docker"]
fn a_full_disk_is_an_error_and_leaves_no_part_of_a_file() {
    let run = "motewatch run static --set duration=20m --out /out/run --pcap; echo $?; ls /out/run";
    let options = "--rm --network none --tmpfs /out:size=512k --entrypoint sh";
    let mut docker = command(&format!("docker run {options} {} -c", *IMAGE));
    let Reply { stdout, stderr, .. } = docker.arg(run).output().unwrap().into();
    assert!(stderr.contains("capture.pcapng`: No space left on device"), "{stderr}");
    assert!(stdout.starts_with("1\n") && stdout.contains("summary.json"), "{stdout}");
    assert!(!stdout.contains("capture"), "{stdout}");
}
