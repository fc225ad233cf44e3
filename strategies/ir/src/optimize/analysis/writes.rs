//! The regions of memory that some code may change.

use smallvec::SmallVec;

use crate::{Op, Region};

/// Past this many regions a set stands for all, which keeps its operations cheap.
const MAX_REGIONS: usize = 48;

#[derive(Clone, Default)]
pub struct Writes {
    everything: bool,
    regions: SmallVec<[Region; 4]>,
}

impl Writes {
    pub fn everything() -> Writes {
        Writes { everything: true, regions: SmallVec::new() }
    }

    /// Leaves out what the callee of a direct call writes. An `Init` changes nothing that could be read before.
    pub fn add_op(&mut self, op: &Op) {
        match op {
            Op::Store(access) => self.add(access.region),
            Op::Copy { to, .. } => self.add(*to),
            Op::Zero | Op::SidePush | Op::SideRelease | Op::Call(_) => self.add(Region::Stack),
            Op::CallIndirect => self.everything = true,
            _ => {}
        }
    }

    pub fn add_all(&mut self, other: &Writes) {
        self.everything |= other.everything;
        other.regions.iter().for_each(|&region| self.add(region));
    }

    fn add(&mut self, region: Region) {
        if !self.everything && !self.regions.contains(&region) {
            self.regions.push(region);
            self.everything = self.regions.len() > MAX_REGIONS;
        }
    }

    pub fn contains(&self, region: Region) -> bool {
        matches!(region, Region::Stack | Region::Mutable { .. })
            && (self.everything || self.regions.iter().any(|written| written.may_overlap(region)))
    }
}
