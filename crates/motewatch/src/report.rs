//! A run's results, for a person to read.

use std::io::{self, Write};

use comfy_table::{CellAlignment, Table, presets};
use motewatch_record::{Detection, EnergyUse, Summary, Traffic};

pub(crate) fn print(summary: &Summary, out: &mut impl Write) -> io::Result<()> {
    let Summary { traffic, energy, detection, patrol, .. } = summary;
    writeln!(
        out,
        "{} motes, {} s simulated, seed {}\n",
        summary.nodes, summary.simulated_s, summary.seed
    )?;
    if !detection.by_attack.is_empty() {
        writeln!(out, "{}\n", attacks(detection).trim_fmt())?;
    }
    print_traffic(traffic, out)?;
    writeln!(out, "Accused    {} of {} honest motes", detection.honest_accused, detection.honest)?;
    if detection.collateral > 0 {
        writeln!(
            out,
            "Collateral {} cut off by a stolen address",
            counted(detection.collateral as u64, "honest mote")
        )?;
    }
    print_energy(energy, summary.nodes, out)?;
    if patrol.patrols > 0 {
        writeln!(
            out,
            "Patrols    {} in {}; agents made {}, and the base replaced {}",
            patrol.patrols,
            counted(patrol.clusters as u64, "cluster"),
            counted(patrol.migrations, "move"),
            patrol.agents_lost
        )?;
    }
    Ok(())
}

fn print_traffic(traffic: &Traffic, out: &mut impl Write) -> io::Result<()> {
    let percent = 100.0 * traffic.pdr;
    writeln!(
        out,
        "Delivered  {} of {} readings ({percent:.2}%)",
        traffic.delivered, traffic.generated
    )?;
    writeln!(
        out,
        "Delay      {:.1} ms over {:.1} hops, on average",
        traffic.mean_delay_ms, traffic.mean_hops
    )?;
    let mut lost: Vec<_> = traffic.lost.iter().filter(|(_, count)| **count > 0).collect();
    lost.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    let lost: Vec<_> =
        lost.iter().map(|(cause, count)| format!("{count} {}", cause.in_words())).collect();
    writeln!(out, "Lost       {}", if lost.is_empty() { "none".into() } else { lost.join(", ") })
}

fn print_energy(energy: &EnergyUse, motes: usize, out: &mut impl Write) -> io::Result<()> {
    let share = if energy.spent_j > 0.0 { 100.0 * energy.ids_j / energy.spent_j } else { 0.0 };
    writeln!(
        out,
        "Energy     {:.3} J, of which the IDS {:.3} J ({share:.2}%)",
        energy.spent_j, energy.ids_j
    )?;
    if let Some(first) = energy.first_death_s {
        let later = |which, at: Option<f64>| {
            at.map_or(String::new(), |at| format!(", {which} at {at:.1} s"))
        };
        let (half, last) =
            (later("half", energy.half_death_s), later("the last", energy.last_death_s));
        writeln!(
            out,
            "Deaths     {}: the first at {first:.1} s{half}{last}",
            counted((motes - energy.alive) as u64, "mote")
        )?;
    }
    if let (Some(worst), Some(duty_cycle)) = (&energy.worst_mote, energy.mean_duty_cycle) {
        writeln!(
            out,
            "Lifetime   {:.1} days for the worst mote, {}, at {:.3} mW; mean duty cycle {:.2}%",
            worst.projected_days,
            worst.id.escape_debug(),
            worst.power_mw,
            100.0 * duty_cycle
        )?;
    }
    Ok(())
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn attacks(detection: &Detection) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header([
        "Attack",
        "Attackers",
        "Active",
        "Detected",
        "Contained",
        "Median delay",
        "Captured",
        "Destroyed",
    ]);
    for (kind, score) in &detection.by_attack {
        table.add_row([
            kind.clone(),
            score.attackers.to_string(),
            score.active.to_string(),
            score.detected.to_string(),
            score.contained.to_string(),
            score.median_delay_s.map_or("-".into(), |delay| format!("{delay:.0} s")),
            score.readings_captured.to_string(),
            score.readings_destroyed.to_string(),
        ]);
    }
    for column in table.column_iter_mut() {
        column.set_padding((0, 2));
        if column.index > 0 {
            column.set_cell_alignment(CellAlignment::Right);
        }
    }
    table
}
