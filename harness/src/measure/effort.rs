//! How much is sampled, and when to stop.

use std::time::Duration;

use monobox_reports::Options;

use super::clock;

pub const ROUNDS: u32 = 10;
pub const QUICK_ROUNDS: u32 = 3;
pub const ABRIDGED_ROUNDS: u32 = 5;
/// The fewest samples of compile time that give a useful interval.
const FEW_COMPILES: u32 = 3;
/// While a workload's time lasts, rounds go on to this many.
const SPARE_ROUNDS: u32 = 50;
const TIME_PER_WORKLOAD: Duration = Duration::from_millis(3500);
const QUICK_EXPLORING_COMPILES: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// The least rounds of run time, whatever they take.
    pub rounds: u32,
    /// Up to this many are run while `time_limit` lasts.
    pub most_rounds: u32,
    pub time_limit: Duration,
    /// If it is given, rounds stop once every interval is this narrow. Otherwise their number does not depend on what
    /// they measure, which would bias the intervals.
    pub precision: Option<f64>,
    pub compile_rounds: u32,
    /// In their place, for a large program.
    pub large_compile_rounds: u32,
    /// No further round of compiling begins once they have taken this long.
    pub compile_time_limit: Duration,
    pub link_rounds: u32,
    /// Whether a survey counts each generic function's bodies and bytes.
    pub takes_census: bool,
    /// Whether a survey counts the boxes, calls and so on, for which it compiles the program again.
    pub takes_counts: bool,
    /// Whether a survey's compile gives a sample of compile time, although others run beside it.
    pub times_surveys: bool,
    /// Whether a compile is timed for a peer such as `g++-O3` or `go-expanded` too.
    pub times_variant_peers: bool,
    /// Whether workers are executables that the survey links, one for each layout, so that none compiles anew.
    pub links_workers: bool,
    /// With more than one, the rounds of a worker share its layout.
    pub rounds_per_worker: u32,
    pub turns_per_round: u32,
    /// The least time of a turn.
    pub turn_ns: f64,
    /// The least calls in a turn.
    pub calls_per_turn: u64,
    /// The least collections in a turn of a worker that collects often. A round has a whole number of them.
    pub collections_per_turn: f64,
    /// The least steps of the CPU clock in a turn.
    pub steps_per_turn: f64,
    pub clock_step_ns: f64,
    /// How long a worker runs before each turn, to fill the caches and train the branch predictor again.
    pub lead_in_ns: f64,
    /// Whether the program is a large one, which takes a virtual machine far longer to warm up.
    pub is_for_large_program: bool,
    /// Whether a worker of native code runs until it is steady. If not, one batch warms it.
    pub watches_workers: bool,
    /// How many of a program's entrants are checked for drift.
    pub drift_checks: usize,
    /// Whether a worker is watched until it collects, so that its rounds pay for the collector however rarely it runs.
    pub waits_for_collections: bool,
    /// How many of the strategies get listings for the explorer. If none does, none gets a profile either.
    pub listed_strategies: usize,
    /// Whether to look for faults of the workload and the machine.
    pub warns: bool,
}

impl Effort {
    pub fn of(options: &Options) -> Effort {
        let usual = Effort {
            rounds: options.rounds,
            most_rounds: SPARE_ROUNDS,
            time_limit: TIME_PER_WORKLOAD,
            precision: options.precision,
            compile_rounds: options.rounds,
            large_compile_rounds: options.rounds.min(FEW_COMPILES),
            compile_time_limit: Duration::MAX,
            link_rounds: 3,
            takes_census: true,
            takes_counts: true,
            times_surveys: false,
            times_variant_peers: !options.few_compiles,
            links_workers: false,
            rounds_per_worker: 1,
            turns_per_round: 2,
            turn_ns: 10e6,
            calls_per_turn: 1,
            collections_per_turn: 1.5,
            steps_per_turn: 10.0,
            clock_step_ns: clock::step().as_nanos() as f64,
            lead_in_ns: 5e6,
            is_for_large_program: false,
            watches_workers: true,
            drift_checks: usize::MAX,
            waits_for_collections: true,
            listed_strategies: usize::MAX,
            warns: true,
        };
        let effort = match options.time_limit_seconds {
            Some(seconds) => Effort { most_rounds: u32::MAX, time_limit: seconds_to_duration(seconds), ..usual },
            None if options.quick => Effort {
                large_compile_rounds: 1,
                link_rounds: 1,
                listed_strategies: 2,
                turns_per_round: 1,
                turn_ns: 3e6,
                steps_per_turn: 3.0,
                lead_in_ns: 0.0,
                waits_for_collections: false,
                ..usual.least()
            },
            None if options.fixed_rounds => usual.least(),
            None => usual,
        };
        let effort = match (options.abridged, options.quick) {
            (false, _) => effort,
            (true, false) => Effort {
                compile_rounds: FEW_COMPILES,
                link_rounds: 1,
                turns_per_round: 1,
                collections_per_turn: 2.0,
                drift_checks: 1,
                ..effort
            },
            (true, true) => Effort {
                compile_rounds: 0,
                large_compile_rounds: 0,
                takes_census: false,
                times_surveys: true,
                rounds_per_worker: effort.rounds,
                watches_workers: false,
                drift_checks: 0,
                listed_strategies: 0,
                ..effort
            },
        };
        if options.few_compiles { effort.with_few_compiles() } else { effort }
    }

    /// A survey gives our sizes all the same.
    fn with_few_compiles(self) -> Effort {
        Effort {
            compile_rounds: 0,
            large_compile_rounds: 1,
            link_rounds: 0,
            times_surveys: true,
            listed_strategies: 0,
            ..self
        }
    }

    /// For a program that takes far longer to compile than to run. A precision may need any number of layouts.
    pub fn for_large_program(self) -> Effort {
        Effort {
            compile_rounds: self.large_compile_rounds,
            times_surveys: self.large_compile_rounds == 0,
            links_workers: self.precision.is_none(),
            is_for_large_program: true,
            listed_strategies: self.listed_strategies.min(2),
            ..self.least()
        }
    }

    /// For a hundred points of the design space. In a quick run, each is compiled as few times as can be.
    pub fn exploring(options: &Options) -> Effort {
        let usual = Effort { link_rounds: 0, takes_census: false, ..Effort::of(options).least() };
        match options.quick {
            true => Effort {
                rounds_per_worker: usual.rounds,
                large_compile_rounds: 0,
                takes_counts: false,
                compile_time_limit: QUICK_EXPLORING_COMPILES,
                ..usual
            },
            false => usual,
        }
    }

    /// No more rounds than the least, unless a precision was asked for.
    pub fn least(self) -> Effort {
        if self.precision.is_some() { self } else { Effort { most_rounds: self.rounds, ..self } }
    }
}

/// A number from a results file may be anything.
pub fn seconds_to_duration(seconds: f64) -> Duration {
    Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX)
}
