#!/usr/bin/env python3
"""Prints the Grafana dashboard, built with Grafana's own SDK.

pip install 'grafana-foundation-sdk==1769699379!11.6.0'
scripts/dashboard.py > deploy/grafana/dashboards/motewatch.json
"""

import itertools

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.common import BigValueColorMode, BigValueGraphMode
from grafana_foundation_sdk.models.dashboard import DashboardCursorSync, DataSourceRef

SOURCE = DataSourceRef(type_val="prometheus", uid="prometheus")


def rate(name: str) -> str:
    return f"rate(motewatch_{name}_total[$__rate_interval])"


def simulated_rate(name: str) -> str:
    """For each simulated second, so that the figure does not depend on the pace."""
    count = f"increase(motewatch_{name}_total[$__rate_interval])"
    seconds = "(delta(motewatch_virtual_time_seconds[$__rate_interval]) > 0)"
    return f"{count} / on (instance) group_left () {seconds}"


def query(expression: str, legend: str, number: int = 0) -> prometheus.Dataquery:
    target = prometheus.Dataquery().datasource(SOURCE).ref_id(chr(ord("A") + number))
    return target.expr(expression).legend_format(legend)


def figure(title: str, unit: str, expression: str) -> stat.Panel:
    """The last value in the time range, so it stays when the run has ended."""
    panel = stat.Panel().title(title).datasource(SOURCE).unit(unit).span(4).height(4)
    panel.color_mode(BigValueColorMode.NONE).graph_mode(BigValueGraphMode.NONE)
    panel.reduce_options(common.ReduceDataOptions().calcs(["lastNotNull"]))
    return panel.with_target(query(expression, title))


def chart(title: str, unit: str, series: dict[str, str]) -> timeseries.Panel:
    panel = timeseries.Panel().title(title).datasource(SOURCE).unit(unit).min(0).span(8).height(8)
    panel.legend(common.VizLegendOptions().show_legend(True))
    for number, (legend, expression) in enumerate(series.items()):
        panel.with_target(query(expression, legend, number))
    return panel


def rows() -> dict[str, list[stat.Panel | timeseries.Panel]]:
    delivered, attack, worker = rate("readings_delivered"), "{{attack}}", "worker {{worker}}"
    return {
        "Run": [
            figure("Simulated", "dthms", "motewatch_virtual_time_seconds"),
            figure(
                "Done", "percentunit", "motewatch_virtual_time_seconds / motewatch_duration_seconds"
            ),
            figure(
                "Delivered",
                "percentunit",
                "motewatch_readings_delivered_total / (motewatch_readings_generated_total > 0)",
            ),
            figure(
                "Attackers active",
                "none",
                "sum(motewatch_attackers_active) or 0 * sum(motewatch_motes)",
            ),
            figure(
                "Attackers detected",
                "none",
                "sum(motewatch_attackers_detected) or 0 * sum(motewatch_motes)",
            ),
            figure("Honest motes accused", "none", "motewatch_honest_motes_accused"),
        ],
        "Network": [
            chart(
                "Delivery",
                "percentunit",
                {"delivered": f"{delivered} / ({rate('readings_generated')} > 0)"},
            ),
            chart(
                "Readings lost a simulated second",
                "none",
                {"{{cause}}": simulated_rate("readings_lost")},
            ),
            chart("Delay", "s", {"mean": f"{rate('delay_seconds')} / ({delivered} > 0)"}),
            chart(
                "Power",
                "watt",
                {
                    "{{state}}": simulated_rate("energy_joules"),
                    "of all these, the IDS": simulated_rate("ids_energy_joules"),
                },
            ),
            chart("Live motes", "none", {"alive": "motewatch_motes_alive"}),
            chart("Frames a simulated second", "none", {"{{kind}}": simulated_rate("frames")}),
        ],
        "Detection": [
            chart(
                "Hostile acts a simulated second", "none", {attack: simulated_rate("hostile_acts")}
            ),
            chart("Attackers detected", "none", {attack: "motewatch_attackers_detected"}),
            chart("Attackers contained", "none", {attack: "motewatch_attackers_contained"}),
            chart("Median delay to detection", "s", {attack: "motewatch_detection_delay_seconds"}),
            chart(
                "Verdicts",
                "none",
                {
                    attack: "motewatch_true_verdicts_total",
                    "false": "motewatch_false_verdicts_total",
                },
            ),
            chart(
                "Agents",
                "none",
                {
                    "migrations": "motewatch_agent_migrations_total",
                    "issued again": "motewatch_agents_lost_total",
                },
            ),
        ],
        "Workers": [
            chart(
                "Simulated seconds a second",
                "none",
                {
                    worker: "deriv(motewatch_worker_virtual_time_seconds[$__rate_interval])",
                    "asked for": "motewatch_pace_ratio",
                },
            ),
            chart("Behind the pace", "s", {worker: "motewatch_worker_lag_seconds"}),
            chart("Rounds a second", "none", {worker: rate("worker_rounds")}),
            chart("QUIC traffic sent", "Bps", {worker: rate("worker_quic_sent_bytes")}),
            chart("QUIC round trip", "s", {worker: "motewatch_worker_quic_rtt_seconds"}),
            chart("QUIC packets lost", "pps", {worker: rate("worker_quic_lost_packets")}),
        ],
    }


def main() -> None:
    board = dashboard.Dashboard("Motewatch").uid("motewatch").refresh("5s").time("now-15m", "now")
    board.tooltip(DashboardCursorSync.CROSSHAIR)
    ids = itertools.count(1)
    for title, panels in rows().items():
        board.with_row(dashboard.Row(title).id(next(ids)))
        for panel in panels:
            board.with_panel(panel.id(next(ids)))
    print(JSONEncoder(sort_keys=True, indent=1).encode(board.build()))


if __name__ == "__main__":
    main()
