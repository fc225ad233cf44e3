//! What a report calls each strategy, and how far it may claim a language for it.

use itertools::Itertools;

use crate::analysis::{Analysis, MONO};
use crate::text::{listed, times};
use crate::vocabulary::language_of;
use crate::{Error, Metric, Results, stats};

pub(crate) const NOT_CHECKED: &str = "not checked";

impl Results {
    /// By what factor a strategy's run-time ratios miss those of its language's toolchain.
    ///
    /// `mono` is what those ratios are over, so its own times are held against the fastest peer's.
    fn typical_error(&self, strategy: &str) -> Option<f64> {
        if strategy != MONO {
            return self.accuracy(strategy).iter().find(|it| it.predictor == strategy).map(|it| it.typical_error);
        }
        let mut yardsticks = self.runs_with_peers().flat_map(Results::yardsticks);
        let yardstick = yardsticks.find(|it| it.strategy == MONO && it.metric == Metric::RunTime)?;
        let ratios = yardstick.run.averaged().into_iter().filter_map(|workload| yardstick.on(workload));
        stats::typical(&ratios.map(|(_, ratio)| ratio.value.max(ratio.value.recip())).collect_vec())
    }
}

impl<'a> Analysis<'a> {
    /// Each label is a strategy, and the text that replaces its name. The results are `whole`, or a part of it.
    pub fn named(self, labels: &'a [(String, String)], whole: &Results) -> Result<Self, Error> {
        let known = Analysis::new(whole).all_strategies.into_iter().collect_vec();
        Error::unless_known("strategy", labels.iter().map(|(strategy, _)| strategy), &known)?;
        let with_language = self.all_strategies.iter().filter(|strategy| language_of(strategy).is_some());
        let typical_errors = with_language.filter_map(|&it| Some((it, whole.typical_error(it)?))).collect();
        let labelled = Self { labels, typical_errors, ..self };
        match labelled.all_strategies.iter().map(|strategy| labelled.name(strategy)).duplicates().next() {
            Some(name) => Err(Error::Presentation(format!("two strategies would be called `{name}`"))),
            None => Ok(labelled),
        }
    }

    fn label(&self, strategy: &str) -> Option<&'a str> {
        self.labels.iter().rfind(|(name, _)| name == strategy).map(|(_, label)| &**label)
    }

    /// A strategy's name in text.
    pub fn name(&self, strategy: &str) -> String {
        self.label(strategy).unwrap_or(strategy).into()
    }

    /// Its name in a table. A star marks one that is not ahead-of-time.
    pub fn starred(&self, strategy: &str) -> String {
        self.name(strategy) + if self.is_just_in_time(strategy) { "*" } else { "" }
    }

    /// Its name in a figure: its label, or else its name and its language.
    pub fn name_with_language(&self, strategy: &str) -> String {
        match (self.label(strategy), language_of(strategy)) {
            (None, Some(language)) => format!("{strategy} ({language})"),
            _ => self.name(strategy),
        }
    }

    pub fn typical_error(&self, strategy: &str) -> Option<f64> {
        self.typical_errors.iter().find(|(name, _)| *name == strategy).map(|&(_, error)| error)
    }

    /// What must stand beside the names of these strategies' languages.
    pub fn checks<'b>(&self, strategies: impl IntoIterator<Item = &'b str>) -> Option<String> {
        let (mut checked, mut unchecked) = (Vec::new(), Vec::new());
        for strategy in strategies.into_iter().unique().filter(|strategy| language_of(strategy).is_some()) {
            let name = self.name_with_language(strategy);
            match self.typical_error(strategy) {
                Some(error) => checked.push(format!("{} for {name}", times(error))),
                None => unchecked.push(name),
            }
        }
        let sentences = [
            ("Each strategy is a model. Its typical error against the real toolchain is", checked),
            ("Models that this run has not checked against a real toolchain:", unchecked),
        ];
        let sentences = sentences.into_iter().filter(|(_, names)| !names.is_empty());
        sentences.map(|(opening, names)| format!("{opening} {}.", listed(names))).reduce(|a, b| format!("{a} {b}"))
    }
}
