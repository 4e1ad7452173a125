//! A run's recording, from the first scene to `report.html`.

use anyhow::Result;
use motewatch_record::{Scorekeeper, Shutter, Summary};
use motewatch_view::{Camera, Caption, Page, REPORT, Recording, Setting};

use super::Live;
use crate::assembly::Assembly;
use crate::cli::RunOptions;
use crate::folder::Folder;

/// It does nothing if no report is wanted.
pub(crate) struct Film<'a> {
    camera: Option<Camera>,
    live: &'a Live,
    whole: Option<Recording>,
}

impl<'a> Film<'a> {
    /// The first of `files` is the resolved scenario.
    pub(crate) fn new(
        options: &RunOptions,
        live: &'a Live,
        assembly: &Assembly,
        files: &[(String, Vec<u8>)],
    ) -> Self {
        let (plan, scenario, (_, resolved)) = (&assembly.plan, &options.scenario, &files[0]);
        let camera = (!options.pages.no_report).then(|| {
            Camera::new(Setting {
                caption: Caption {
                    name: scenario.file_stem().unwrap_or_default().to_string_lossy().into(),
                    scenario: String::from_utf8_lossy(resolved).into(),
                    protocol: Some(plan.routing.protocol),
                    detector: Some(plan.ids.detector.clone()),
                    threshold: Some(plan.ids.threshold.get()),
                    isolates: Some(plan.ids.isolate),
                    range_m: Some(plan.radio.range.get()),
                    reading_interval_s: Some(plan.traffic.interval.as_secs()),
                },
                roster: &assembly.roster(),
                duration: (!plan.stop_at_first_death).then_some(plan.duration),
                motions: plan.motes.iter().map(|mote| &mote.motion).collect(),
                trace: plan.trace.as_deref(),
            })
        });
        if let Some(camera) = &camera {
            live.show(|| camera.recording(&()));
        }
        Self { camera, live, whole: None }
    }

    /// Prepares `scorekeeper`, and gives the shutter that the run must have.
    pub(crate) fn start(&self, scorekeeper: &mut Scorekeeper) -> Option<Shutter> {
        let shutter = self.camera.as_ref()?.shutter();
        scorekeeper.keep_scenes();
        Some(shutter)
    }

    /// To be called at every checkpoint.
    pub(crate) fn shoot(&mut self, scorekeeper: &mut Scorekeeper) {
        if let Some((camera, scene)) = self.camera.as_mut().zip(scorekeeper.take_scene()) {
            camera.shoot(&scene);
        }
    }

    pub(crate) fn show(&self, so_far: &Summary) {
        if let Some(camera) = &self.camera {
            self.live.show(|| camera.recording(so_far));
        }
    }

    pub(crate) fn finish(&mut self, scorekeeper: &mut Scorekeeper, summary: &Summary) {
        if let Some((camera, scene)) = self.camera.as_mut().zip(scorekeeper.take_last_scene()) {
            if summary.complete {
                camera.shoot_last(&scene);
            } else {
                camera.shoot(&scene);
                camera.cut_short(summary.simulated_s);
            }
            let whole = self.whole.insert(camera.recording(summary));
            self.live.show(|| whole.clone());
        }
    }

    pub(crate) fn publish(&self, folder: &Folder) -> Result<()> {
        match &self.whole {
            Some(whole) => folder.write(REPORT, |out| Page::Run(whole).write(out)),
            None => Ok(()),
        }
    }

    /// Shows a run that has ended well to those who asked. Returns when the process may end.
    pub(crate) fn present(&self, folder: &Folder) {
        self.live.present(&folder.path().join(REPORT));
    }
}
