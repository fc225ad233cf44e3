//! One of our strategies as an entrant. All of its work is done in workers, so that a crash or a hang costs one cell.

use std::path::PathBuf;
use std::process::Command;
use std::sync::{Mutex, OnceLock};

use monobox_pipeline::Strategy;
use monobox_reports::Metric;

use super::entrant::{Entrant, Figures, Worker};
use super::fingerprint::Fingerprint;
use super::lab::{Subject, scratch};
use super::peer::{serve, time_whole_run};
use super::process::time_whole;
use super::survey::Survey;
use super::toolchain::Rejection;
use super::worker::Task;

pub struct Ours<'a> {
    subject: &'a Subject<'a>,
    strategy: String,
    is_ahead_of_time: bool,
    /// Whether whole processes are timed too, as they are for peers.
    beside_peers: bool,
    /// The seeds that workers have been asked for, in order. Each stands for the linked layout at its position.
    seeds: Mutex<Vec<u64>>,
    /// `explore` asks for it before the sampler does.
    surveyed: OnceLock<Result<Figures, Rejection>>,
}

impl<'a> Ours<'a> {
    pub fn new(subject: &'a Subject<'a>, strategy: &Strategy, beside_peers: bool) -> Self {
        let is_ahead_of_time = strategy.is_ahead_of_time();
        let (seeds, surveyed) = Default::default();
        Ours { subject, strategy: strategy.to_string(), is_ahead_of_time, beside_peers, seeds, surveyed }
    }

    fn time_whole_processes(&self, figures: &mut Figures) -> Result<(), String> {
        let folder = scratch()?;
        let build = |name: &str, links| self.subject.build(&self.strategy, links, &folder.path().join(name));
        figures.add_time(Metric::ProcessCompileTime, time_whole(|| build("program.o", false))?.0);
        build("program", true)?;
        time_whole_run(self.subject, Command::new(folder.path().join("program")), figures)
    }

    fn take_survey(&self) -> Result<Figures, Rejection> {
        let (reply, printed): (Result<Figures, Rejection>, _) =
            self.subject.ask(&self.survey_task()).map_err(Rejection::Failed)?;
        let mut figures = reply?;
        // A process runs only one program, and late code is timed without counters.
        if self.subject.times_surveys && !self.is_ahead_of_time {
            let timed = self.time_build(false).map_err(Rejection::Failed)?;
            figures.samples.extend(timed.samples);
            figures.exact.extend(timed.exact);
        }
        let checksum = printed.parse().map_err(|_| Rejection::Failed(format!("{printed:?} is not a checksum")))?;
        Ok(Figures { checksum: Some(checksum), ..figures })
    }

    fn survey_task(&self) -> Task {
        let Subject {
            takes_census, takes_counts, takes_fingerprint, takes_profile, times_surveys, layout_seeds, ..
        } = self.subject;
        let seeds = layout_seeds.iter().enumerate().filter(|_| self.is_ahead_of_time);
        let layouts = seeds.map(|(index, &seed)| (seed, self.subject.linked_worker(&self.strategy, index))).collect();
        let hashed = if self.is_ahead_of_time { Fingerprint::Object } else { Fingerprint::Call };
        let survey = Survey {
            takes_census: *takes_census,
            takes_counts: *takes_counts,
            takes_profile: *takes_profile,
            fingerprint: takes_fingerprint.then_some(hashed),
            is_timed: *times_surveys && self.is_ahead_of_time,
            layouts,
        };
        Task::Survey { strategy: self.strategy.clone(), survey }
    }

    /// The executable that the survey linked for this round, if it linked any.
    fn linked_worker(&self, layout_seed: u64) -> Option<PathBuf> {
        let mut seeds = self.seeds.lock().expect("no holder panics");
        if seeds.last() != Some(&layout_seed) {
            seeds.push(layout_seed);
        }
        let layout = (seeds.len() - 1).checked_rem(self.subject.layout_seeds.len())?;
        Some(self.subject.linked_worker(&self.strategy, layout)).filter(|executable| executable.exists())
    }
}

impl Entrant for Ours<'_> {
    fn survey(&self) -> Result<Figures, Rejection> {
        self.surveyed.get_or_init(|| self.take_survey()).clone()
    }

    fn time_build(&self, links: bool) -> Result<Figures, String> {
        let (mut figures, _) = self.subject.ask(&Task::TimeBuild { strategy: self.strategy.clone(), links })?;
        if self.beside_peers {
            self.time_whole_processes(&mut figures)?;
        }
        Ok(figures)
    }

    fn start(&self, n: i64, layout_seed: u64) -> Result<Box<dyn Worker>, String> {
        if let Some(executable) = self.linked_worker(layout_seed) {
            return Ok(Box::new(serve(self.subject.lab, Command::new(executable), n)?));
        }
        let task = Task::Serve { strategy: self.strategy.clone(), layout_seed };
        Ok(Box::new(self.subject.lab.start(self.subject.worker(&task, n))?))
    }
}
