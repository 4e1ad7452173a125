//! `motewatch check`.

use std::io::Write;

use anyhow::Result;
use motewatch_base::RadioId;

use crate::Motewatch;
use crate::cli::CheckOptions;
use crate::coverage::{Coverage, coverage};

pub(crate) fn check(program: &Motewatch, options: &CheckOptions) -> Result<()> {
    let scenario = program.load(&options.scenario, &options.overrides.set)?;
    let (plan, survey) = (&scenario.plan, &scenario.survey);
    let ids = |motes: &[RadioId]| {
        motes.iter().map(|mote| plan.motes[mote.index()].id.as_str()).collect::<Vec<_>>()
    };
    let coverage = coverage(program, plan)?;
    let mut out = std::io::stdout().lock();
    if options.json {
        let mut json = serde_json::to_value(survey)?;
        json["unheard_relays"] = match &coverage {
            Coverage::Unheard(relays) => ids(relays).into(),
            Coverage::Moot | Coverage::TooLarge => ().into(),
        };
        return Ok(writeln!(out, "{json:#}")?);
    }
    let neighbours = 2.0 * survey.links as f64 / survey.nodes as f64;
    let links = if plan.trace.is_some() {
        "measured".into()
    } else {
        format!("within {} m", plan.radio.range.get())
    };
    writeln!(out, "{} is sound.", options.scenario.display())?;
    writeln!(out, "motes      {}, of which sinks: {}", survey.nodes, survey.sinks)?;
    writeln!(out, "links      {} {links}, {neighbours:.1} neighbours a mote", survey.links)?;
    writeln!(out, "reachable  {}", survey.reachable)?;
    writeln!(out, "duration   {}", plan.duration)?;
    writeln!(out, "detector   {}", plan.ids.detector)?;
    match coverage {
        Coverage::Moot => {}
        Coverage::TooLarge => writeln!(
            out,
            "unheard    not worked out: the network is too large or too busy to rehearse"
        )?,
        Coverage::Unheard(relays) if relays.is_empty() => {
            writeln!(out, "unheard    none: a patrol can hear every relay")?
        }
        Coverage::Unheard(relays) => {
            writeln!(out, "unheard    relays that no patrol can hear: {}", ids(&relays).join(", "))?
        }
    }
    for attacker in &plan.attackers {
        let start = attacker.schedule.start.elapsed();
        writeln!(
            out,
            "attacker   {} at {}, from {start}",
            attacker.kind,
            ids(&attacker.motes).join(" and ")
        )?;
    }
    Ok(())
}
