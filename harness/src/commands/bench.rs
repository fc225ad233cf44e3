//! `monobox bench`.

use anyhow::{Result, bail};
use monobox_pipeline::separate::Mode;
use monobox_reports::{Options, Results, Shard, Workload};

use super::args::RunArgs;
use super::selection::{Selection, check_groups, in_groups, suite};
use crate::measure::effort::{Effort, seconds_to_duration};
use crate::measure::lab::Lab;
use crate::measure::scratch;
use crate::measure::self_test::{SelfTest, TRIALS};
use crate::separate::mode_parser;
use crate::session::{self, Progress, Session, plan, rebuilds, resume};
use crate::{Outcome, exit, folder, os, terminal};

const EXAMPLES: &str = "\
Examples:
  monobox bench                                mono against erased, on the whole suite
  monobox bench mine.gen -s all                Your own workload under all eight strategies
  monobox bench sorting -s erased,erased:casts=off
  monobox bench generic.gen dyn.gen --forms    Two ways of writing one task, against each other
  monobox bench --group numerics -s mono,g++ --precision 1%
  monobox bench --shard 2/8 --out shard-2      One machine's part; `monobox report` merges them
  monobox bench --rebuild -s mono,g++ -T auto  What building 50 units costs
  monobox bench --resume                       Go on after an interrupt";

/// Unless another is named, the self-test runs this workload, at this fraction of its `n`.
const SELF_TEST_WORKLOAD: (&str, i64) = ("identity", 10);

/// Measure compile time, size and run time
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    /// Strategies, variants and peers, or `all` or `peers`; the first is the baseline [default: mono,erased]
    #[arg(short, long, value_name = "A,B", value_delimiter = ',')]
    strategies: Vec<String>,
    /// The workloads are forms of one task: also give each one's ratios to the first, under each strategy
    #[arg(long, conflicts_with_all = ["self_test", "rebuild"])]
    forms: bool,
    /// Also time a debug build, two rebuilds and the first result, as is done for the applications
    #[arg(long, conflicts_with_all = ["self_test", "rebuild"])]
    costs: bool,
    /// Only part I of N, counted from 1 and split by workload
    #[arg(long, value_name = "I/N", value_parser = parse_shard)]
    shard: Option<Shard>,
    /// Keep what the last run in the output folder finished, and measure the rest
    #[arg(long)]
    resume: bool,
    /// Check the sampler against known differences; takes ten minutes or more
    #[arg(long, conflicts_with_all = ["group", "shard", "resume", "quick", "precision", "rounds"])]
    self_test: bool,
    /// Measure separate compilation instead: builds and rebuilds of a generated project [strategies: all that can]
    #[arg(long, conflicts_with_all = ["workloads", "n", "group", "shard", "resume", "self_test"])]
    rebuild: bool,
    /// With --rebuild: the instantiation modes [default: each]
    #[arg(short = 'T', value_name = "MODE", value_delimiter = ',', value_parser = mode_parser(), requires = "rebuild")]
    modes: Vec<Mode>,
    /// With --rebuild: the units of the project
    #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(rebuilds::UNITS), requires = "rebuild")]
    units: u32,
    /// Print all the main tables, and not only the run times and the means
    #[arg(short, long)]
    verbose: bool,
    #[command(flatten)]
    run: RunArgs,
}

pub fn run(mut args: Args) -> Outcome {
    args.selection.workloads = folder::expand(&args.selection.workloads)?;
    if args.self_test {
        return self_test(&args);
    }
    let plan = if args.resume { args.resumed_plan()? } else { args.fresh_plan()? };
    let mut session = Session::start(plan, &args.run.out.folder, &session::this_executable()?)?;
    session.measure(|_| ())?;
    session.finish_briefly(args.verbose)
}

impl Args {
    fn fresh_plan(&self) -> Result<Results> {
        if self.rebuild {
            let mut plan = self.empty_plan(&rebuilds::default_strategies(), self.run.sampling.options())?;
            rebuilds::add(&mut plan, if self.modes.is_empty() { &Mode::ALL } else { &self.modes }, self.units)?;
            return Ok(plan);
        }
        if self.forms && self.selection.workloads.len() < 2 {
            return Err(exit::usage("--forms sets workloads against each other, so name two or more"));
        }
        let mut plan = self.empty_plan(&plan::DEFAULT_STRATEGIES, self.run.sampling.options())?;
        plan::set_workloads(&mut plan, self.selection.workloads()?)?;
        Ok(plan)
    }

    /// What the command line leaves out is as in the last run, its workloads included.
    fn resumed_plan(&self) -> Result<Results> {
        let earlier = resume::last_results(&self.run.out.folder)?;
        let mut plan = self.empty_plan(&resume::strategy_names(&earlier), self.run.sampling.over(&earlier.options))?;
        resume::repeat(&mut plan, &earlier);
        let selected = self.reselected(&earlier)?;
        if self.selection.group != earlier.options.groups {
            check_groups(&self.selection.group, &selected)?;
        }
        let selected = in_groups(&plan.options.groups, selected);
        let read = if self.selection.workloads.is_empty() { &[][..] } else { &selected };
        let notes = resume::unseen_edits(&earlier, read, &self.selection.include);
        resume::revise(&mut plan, selected)?;
        resume::adopt(&mut plan, earlier)?;
        notes.into_iter().for_each(terminal::note);
        Ok(plan)
    }

    /// The workloads that a resumed run's command line speaks of, as they are now.
    fn reselected(&self, earlier: &Results) -> Result<Vec<Workload>> {
        if !self.selection.workloads.is_empty() {
            let named = self.selection.workloads.iter().map(|path| {
                let workload = plan::workload(
                    &plan::named_program(path, &self.selection.include, &earlier.workloads)?,
                    self.selection.n,
                )?;
                Ok(if self.selection.n.is_some() { workload } else { resume::at_earlier_n(workload, earlier) })
            });
            return named.collect();
        }
        let is_new_group = !self.selection.group.is_empty() && self.selection.group != earlier.options.groups;
        if is_new_group && earlier.workloads.iter().all(resume::is_built_in) {
            return suite(self.selection.n.or(earlier.options.n));
        }
        Ok(earlier.workloads.iter().map(|old| resume::unmeasured_at(old, self.selection.n.unwrap_or(old.n))).collect())
    }

    fn empty_plan(&self, default_strategies: &[&str], defaults: Options) -> Result<Results> {
        let groups =
            if self.selection.group.is_empty() { defaults.groups.clone() } else { self.selection.group.clone() };
        let options = Options {
            shard: self.shard.or(defaults.shard),
            n: self.selection.n.or(defaults.n),
            groups,
            forms: self.forms || defaults.forms,
            costs: self.costs || defaults.costs,
            ..defaults
        };
        plan::new(&plan::or_default(&self.strategies, default_strategies), options)
    }
}

fn parse_shard(text: &str) -> Result<Shard, &'static str> {
    let numbers = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    let shard = numbers.filter(|&(index, count)| (1..=count).contains(&index));
    shard.map(|(index, count)| Shard { index, count }).ok_or("expected I/N with I from 1 to N, such as 2/8")
}

fn self_test(args: &Args) -> Outcome {
    let workload = match &args.selection.workloads[..] {
        [] => {
            let (name, fraction) = SELF_TEST_WORKLOAD;
            let workload = plan::named_workload(name.as_ref(), &args.selection.include, None)?;
            Workload { n: args.selection.n.unwrap_or(workload.n / fraction), ..workload }
        }
        [path] => plan::named_workload(path, &args.selection.include, args.selection.n)?,
        _ => return Err(exit::usage("the self-test takes one workload")),
    };
    let Results { strategies, options, .. } =
        args.empty_plan(&plan::DEFAULT_STRATEGIES, args.run.sampling.options())?;
    os::catch_interrupts();
    let timeout = seconds_to_duration(options.timeout_seconds);
    let lab = Lab::new(&session::this_executable()?, &std::env::temp_dir(), timeout)?;
    scratch::remove_abandoned(&std::env::temp_dir());
    let progress = Progress::new(TRIALS);
    let step = || {
        if os::is_interrupted() {
            bail!("interrupted");
        }
        progress.advance();
        Ok(())
    };
    let (subject, contestant) = (lab.subject(&workload.sources, workload.n)?, plan::contestant(&strategies[0].name)?);
    let test = SelfTest::run(&subject, &contestant, (options.seed, Effort::of(&options)), step)?;
    drop(progress);
    terminal::print(&test)?;
    Ok(exit::verdict(test.passed()))
}
