//! Entrants whose workers answer with the times that a script gives.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use itertools::Itertools;
use monobox_reports::{Cell, Metric, Options, stats};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::measure::checksum::Reference;
use crate::measure::effort::Effort;
use crate::measure::entrant::{Answer, Entrant, Figures, Worker};
use crate::measure::sampler::{Field, Sampled, Sampler};
use crate::measure::toolchain::{Rejection, Runtime};

pub const N: i64 = 1000;
pub const CHECKSUM: i64 = 42;
pub const MS: u64 = 1_000_000;

/// What a scripted call can depend on.
#[derive(Clone, Copy)]
pub struct Call {
    pub n: i64,
    /// Counts the entrant's processes at the full `n`, from 0.
    pub round: u64,
    pub layout: u64,
    /// The process's calls before this request.
    pub made: u64,
    /// Its calls when it last had to wait for its turn.
    pub woke_at: u64,
    pub calls: u64,
    pub core: Option<usize>,
}

pub type Script = Arc<dyn Fn(Call) -> Result<Answer, String> + Send + Sync>;

pub struct Scripted {
    pub script: Script,
    pub survey: Result<i64, Rejection>,
    pub runtime: Runtime,
    pub bytes_per_call: u64,
    pub rounds: AtomicU64,
}

impl Scripted {
    pub fn new(script: impl Fn(Call) -> Result<Answer, String> + Send + Sync + 'static) -> Scripted {
        Scripted {
            script: Arc::new(script),
            survey: Ok(CHECKSUM),
            runtime: Runtime::Native,
            bytes_per_call: 0,
            rounds: AtomicU64::new(0),
        }
    }

    /// Every call takes `ns` at the full `n`.
    pub fn steady(ns: u64) -> Scripted {
        Scripted::new(move |call| Ok(call.each_taking(ns)))
    }

    /// Each process is up to `spread` faster or slower.
    pub fn noisy(ns: u64, spread: f64) -> Scripted {
        let luck = move |seed| 1.0 + ChaCha8Rng::seed_from_u64(seed).random_range(-spread..spread);
        Scripted::new(move |call| Ok(call.each_taking((ns as f64 * luck(call.round + ns)) as u64)))
    }
}

impl Call {
    pub fn each_taking(self, ns: u64) -> Answer {
        let total = ns * self.calls * self.n as u64 / N as u64;
        Answer { checksum: CHECKSUM, cpu_ns: total, wall_ns: total, ..Answer::default() }
    }
}

impl Entrant for Scripted {
    fn runtime(&self) -> Runtime {
        self.runtime
    }

    fn survey(&self) -> Result<Figures, Rejection> {
        let exact = vec![(Metric::Boxes, 7), (Metric::AllocatedBytes, self.bytes_per_call)];
        Ok(Figures { checksum: Some(self.survey.clone()?), exact, ..Figures::default() })
    }

    fn time_build(&self, links: bool) -> Result<Figures, String> {
        let samples = [(Metric::CompileTime, 5e6)].into_iter().chain(links.then_some((Metric::LinkTime, 9e6)));
        Ok(Figures { samples: samples.collect(), ..Figures::default() })
    }

    fn start(&self, n: i64, layout: u64) -> Result<Box<dyn Worker>, String> {
        let round = self.rounds.fetch_add(u64::from(n == N), Ordering::Relaxed);
        Ok(Box::new((self.script.clone(), Call { n, round, layout, made: 0, woke_at: 0, calls: 0, core: None })))
    }
}

impl Worker for (Script, Call) {
    fn pin(&mut self, core: usize) {
        self.1.core = Some(core);
    }

    fn call_in_a_row(&mut self, requests: &[u64]) -> Result<Vec<Answer>, String> {
        if self.1.core.is_some() {
            self.1.woke_at = self.1.made;
        }
        let answers = requests.iter().map(|&calls| {
            let call = Call { calls, ..self.1 };
            self.1.made += calls;
            self.0(call)
        });
        answers.collect()
    }
}

pub fn sampler() -> Sampler {
    Sampler { seed: 1, effort: effort(Options { rounds: 10, ..Options::default() }).least() }
}

/// On a machine with a perfect clock.
pub fn effort(options: Options) -> Effort {
    Effort { clock_step_ns: 0.0, ..Effort::of(&options) }
}

pub fn field(n: i64, reference: Reference, entrants: &[Scripted]) -> Field<'_> {
    let named = ["a", "b", "c"].into_iter().cycle().zip(entrants.iter().map(|entrant| entrant as &dyn Entrant));
    Field { n, entrants: named.collect_vec(), reference: Box::new(move || reference.clone()) }
}

pub fn sample_with(sampler: &Sampler, reference: Reference, entrants: &[Scripted]) -> Sampled {
    sampler.sample(&[field(N, reference, entrants)]).remove(0)
}

pub fn sample(entrants: &[Scripted]) -> Vec<Cell> {
    sample_with(&sampler(), Reference::Checksum(CHECKSUM), entrants).cells
}

pub fn ratio(cells: &[Cell]) -> stats::Ratio {
    stats::paired_ratio(cells[1].rounds(Metric::RunTime), cells[0].rounds(Metric::RunTime)).unwrap()
}
