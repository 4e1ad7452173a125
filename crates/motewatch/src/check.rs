//! `motewatch check`.

use std::io::Write;

use anyhow::Result;

use crate::Motewatch;
use crate::cli::CheckOptions;

pub(crate) fn check(program: &Motewatch, options: &CheckOptions) -> Result<()> {
    let scenario = program.load(&options.scenario, &options.overrides.set)?;
    let (plan, survey) = (&scenario.plan, &scenario.survey);
    let mut out = std::io::stdout().lock();
    if options.json {
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(survey)?)?);
    }
    let neighbours = 2.0 * survey.links as f64 / survey.nodes as f64;
    writeln!(out, "{} is sound.", options.scenario.display())?;
    writeln!(out, "motes      {}, of which sinks: {}", survey.nodes, survey.sinks)?;
    writeln!(
        out,
        "links      {} within {} m, {neighbours:.1} neighbours a mote",
        survey.links,
        plan.radio.range.get()
    )?;
    writeln!(out, "reachable  {}", survey.reachable)?;
    writeln!(out, "duration   {}", plan.duration)?;
    writeln!(out, "detector   {}", plan.ids.detector)?;
    for attacker in &plan.attackers {
        let sites: Vec<_> =
            attacker.motes.iter().map(|mote| plan.motes[mote.index()].id.as_str()).collect();
        let start = attacker.schedule.start.elapsed();
        writeln!(out, "attacker   {} at {}, from {start}", attacker.kind, sites.join(" and "))?;
    }
    Ok(())
}
