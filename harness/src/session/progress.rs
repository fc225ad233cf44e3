//! Shows how far a run is: a bar on a terminal, and else a plain line for each step.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::terminal;

/// It is drawn only between steps, by no thread of its own, so it never runs beside what is timed.
pub struct Progress(ProgressBar);

impl Progress {
    pub fn new(steps: u64) -> Progress {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len}  {wide_msg}");
        let style = style.expect("the template is valid");
        Progress(ProgressBar::new(steps).with_style(style).with_finish(ProgressFinish::AndClear))
    }

    pub fn begin(&self, step: &str) {
        if self.0.is_hidden() {
            terminal::note(format_args!("[{}/{}] {step}", self.0.position() + 1, self.0.length().unwrap_or(0)));
        }
        self.0.set_message(step.to_owned());
    }

    pub fn advance(&self) {
        self.0.inc(1);
    }

    /// Takes the bar away while something else prints.
    pub fn pause(&self, print: impl FnOnce()) {
        self.0.suspend(print);
    }
}
