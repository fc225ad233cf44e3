//! What else a builder pays: a debug build, two rebuilds, and the wait for the first result. Each has one sample.

use std::process::Command;

use itertools::Itertools;
use monobox_pipeline::{Strategy, Units};
use monobox_reports::{Cell, Metric, Status};
use rayon::prelude::*;

use super::checksum::verify;
use super::contestant::Contestant;
use super::entrant::{Figures, Worker};
use super::lab::{Subject, scratch};
use super::peer::{serve, time_whole_run};
use super::worker::Task;
use super::{edits, warning};

/// Measures something more of a cell. The checksum is checked if there is one.
type Cost<'a> = fn(&Subject<'a>, &Strategy, &Cell) -> Result<Figures, String>;

impl<'a> Subject<'a> {
    /// Adds them to the good cells of our strategies. One that cannot be measured leaves a warning.
    ///
    /// With `uses_all_cores`, builds are timed side by side, each by its own CPU clock.
    pub fn add_costs(
        &self,
        contestants: &[(String, Contestant)],
        cells: &mut [Cell],
        checksum: i64,
        uses_all_cores: bool,
    ) {
        let ours = contestants.iter().zip(cells).filter_map(|((_, contestant), cell)| match contestant {
            Contestant::Ours(strategy) if cell.status == Status::Ok => Some((strategy, cell)),
            _ => None,
        });
        let mut ours = ours.collect_vec();
        let add = |(strategy, cell): &mut (&Strategy, &mut Cell), name: &str, cost: Cost<'a>| {
            let verified = |figures: Figures| verify(figures.checksum.unwrap_or(checksum), checksum).map(|()| figures);
            match cost(self, strategy, cell).and_then(verified) {
                Ok(figures) => figures.add_to(cell),
                Err(mut cause) => {
                    self.lab.anonymize(&mut cause);
                    warning::add(cell, format!("there is no {name}: {cause}"));
                }
            }
        };
        let builds = |it: &mut (&Strategy, &mut Cell)| {
            add(it, "debug build", Subject::debug_build);
            add(it, "rebuild", Subject::rebuilds);
        };
        match uses_all_cores {
            true => ours.par_iter_mut().with_max_len(1).for_each(builds),
            false => ours.iter_mut().for_each(builds),
        }
        // Beside a peer, every round has had one.
        let unstarted = ours.iter_mut().filter(|(_, cell)| cell.rounds(Metric::ProcessTime).is_empty());
        unstarted.for_each(|it| add(it, "time to the first result", Subject::first_result));
    }

    fn debug_build(&self, strategy: &Strategy, _: &Cell) -> Result<Figures, String> {
        let debug = match strategy.is("opt", "off") {
            true => strategy.to_string(),
            false => {
                Contestant::Ours(strategy.clone()).with_option("opt=off").ok_or("it does not take opt=off")?.to_string()
            }
        };
        let (Figures { samples, exact, .. }, _) = self.ask(&Task::TimeBuild { strategy: debug, links: false })?;
        let time =
            samples.into_iter().filter(|it| it.0 == Metric::CompileTime).map(|it| (Metric::DebugCompileTime, it.1));
        let size = exact.into_iter().filter(|it| it.0 == Metric::BinarySize).map(|it| (Metric::DebugBinarySize, it.1));
        Ok(Figures { samples: time.collect(), exact: size.collect(), ..Figures::default() })
    }

    /// A strategy that needs the whole program pays its whole build, and has no count of units.
    fn rebuilds(&self, strategy: &Strategy, cell: &Cell) -> Result<Figures, String> {
        if strategy.units() == Units::Together {
            let [compile, late, link] = [Metric::CompileTime, Metric::LateCompileTime, Metric::LinkTime]
                .map(|it| cell.value(it).unwrap_or(0.0));
            let samples = edits::edits(&self.program).into_iter().map(|edit| (edit.time, compile - late + link));
            return Ok(Figures { samples: samples.collect(), ..Figures::default() });
        }
        let folder = scratch()?;
        let executable = folder.path().join("program");
        let (figures, _) =
            self.ask(&Task::TimeEdits { strategy: strategy.to_string(), executable: executable.clone() })?;
        let checksum = serve(self.lab, Command::new(executable), self.n)?.call(1)?.checksum;
        Ok(Figures { checksum: Some(checksum), ..figures })
    }

    fn first_result(&self, strategy: &Strategy, _: &Cell) -> Result<Figures, String> {
        let (folder, strategy) = (scratch()?, strategy.to_string());
        let mut executable = self.linked_worker(&strategy, 0);
        if !executable.exists() {
            executable = folder.path().join("program");
            self.build(&strategy, true, &executable)?;
        }
        let mut figures = Figures::default();
        time_whole_run(self, Command::new(executable), &mut figures)?;
        Ok(figures)
    }
}
