//! What is found out about the typed tree before anything is lowered.

mod assigned;
mod exact;
mod flow;
mod hot;
mod static_evidence;

pub use assigned::Assigned;
pub use exact::{exact_by_rule, exact_name, unknown_name};
pub use flow::{Flow, Selector};
pub use hot::{Instances, Plan, Ranking};
pub use static_evidence::needs_static_evidence;
