//! One of our strategies as an entrant. All of its work is done in workers, so that a crash or a hang costs one cell.

use monobox_reports::Metric;

use super::entrant::{Entrant, Figures, Worker};
use super::lab::{Subject, scratch};
use super::peer::time_whole_run;
use super::process::time_whole;
use super::toolchain::Rejection;
use super::worker::Task;

pub struct Ours<'a> {
    pub subject: &'a Subject<'a>,
    pub strategy: String,
    /// Whether whole processes are timed too, as they are for peers.
    pub beside_peers: bool,
}

impl Ours<'_> {
    fn time_whole_processes(&self, figures: &mut Figures) -> Result<(), String> {
        let (lab, folder) = (self.subject.lab, scratch()?);
        let build = |name: &str, links| {
            let task = Task::Build { strategy: self.strategy.clone(), links };
            let mut command = self.subject.worker(&task, self.subject.n);
            command.arg("--output").arg(folder.path().join(name));
            lab.start(command)?.finish()
        };
        figures.add_time(Metric::ProcessCompileTime, time_whole(|| build("program.o", false))?.0);
        build("program", true)?;
        time_whole_run(self.subject, std::process::Command::new(folder.path().join("program")), figures)
    }
}

impl Entrant for Ours<'_> {
    fn survey(&self) -> Result<Figures, Rejection> {
        let task = Task::Survey { strategy: self.strategy.clone(), takes_census: self.subject.takes_census };
        let (reply, printed): (Result<Figures, Rejection>, _) = self.subject.ask(&task).map_err(Rejection::Failed)?;
        let figures = reply?;
        let checksum = printed.parse().map_err(|_| Rejection::Failed(format!("{printed:?} is not a checksum")))?;
        Ok(Figures { checksum: Some(checksum), ..figures })
    }

    fn time_build(&self, links: bool) -> Result<Figures, String> {
        let (mut figures, _) = self.subject.ask(&Task::TimeBuild { strategy: self.strategy.clone(), links })?;
        if self.beside_peers {
            self.time_whole_processes(&mut figures)?;
        }
        Ok(figures)
    }

    fn start(&self, n: i64, layout_seed: u64) -> Result<Box<dyn Worker>, String> {
        let task = Task::Serve { strategy: self.strategy.clone(), layout_seed };
        Ok(Box::new(self.subject.lab.start(self.subject.worker(&task, n))?))
    }
}
